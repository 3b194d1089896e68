"""What a subclass tells `save_hyperparameters` to ignore is not saved."""

from lightning.pytorch import LightningModule


class Base(LightningModule):
    def __init__(self, width, backbone):
        super().__init__()
        self.save_hyperparameters()


class Child(Base):
    def __init__(self, width, backbone):
        super().__init__(width, backbone)
        self.save_hyperparameters(ignore="backbone")


saved = dict(Child(4, "large").hparams)
assert saved == {"width": 4}, saved
