"""What holds for all the patches of pytorch_lightning.

It is `lightning.pytorch` under another name. So each file here but this one and `package_names.py`
is a link to lightning's, and a test holds the folders to that.
"""

from autopatch import Library

library = Library(tested="2.6.6")
