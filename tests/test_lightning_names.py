"""pytorch_lightning and lightning_fabric are lightning's two halves, and get all its patches."""

from sandbox import ROOT

OWN = {"library.py", "package_names.py"}


def shared_files(library):
    folder = ROOT / "patches" / library
    files = {str(path.relative_to(folder)): path for path in folder.rglob("*.py")}
    return {name: path.read_bytes() for name, path in files.items() if name not in OWN}


def test_the_halves_have_the_patches_of_the_whole():
    pytorch, fabric = shared_files("pytorch_lightning"), shared_files("lightning_fabric")
    assert pytorch and fabric and not set(pytorch) & set(fabric)
    assert pytorch | fabric == shared_files("lightning")
