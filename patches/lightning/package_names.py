"""lightning's two packages. pytorch_lightning and lightning_fabric each have their own name."""

PYTORCH = "lightning.pytorch"
FABRIC = "lightning.fabric"
