"""`jax.nn.one_hot` marks several classes for a label whose type cannot count them all.

It numbers the classes in the type of the labels, where the numbers wrap around. With 300 classes,
the uint8 label 3 marks 3 and 259. With 256, the int8 label -1, often used for "ignore", marks 255.
It was found by looking for the fault of `take_narrow_negative_index` in other functions.

The patch widens 8-bit and 16-bit labels when there are too many classes for their type.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments, wrapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30")


@patch.probe
def counts_in_the_type_of_the_labels(module: ModuleType) -> bool:
    return patch.finds(
        module, "_one_hot", faulty=("broadcasted_iota(x.dtype", "broadcasted_iota(x_arr.dtype")
    )


def has_too_many_classes(x: Any = None, num_classes: Any = None, **options: Any) -> bool:
    import numpy as np

    if not isinstance(num_classes, (int, np.integer)):
        return False
    if arguments.is_half_precision(x):
        return bool(num_classes - 1 > 2 ** arguments.HALF_PRECISION[arguments.type_name(x)])
    return arguments.is_narrow_integer(x) and bool(num_classes - 1 > np.iinfo(x.dtype).max)


def marks_a_wrong_class(x: Any = None, num_classes: Any = None, **options: Any) -> bool:
    import numpy as np

    if not has_too_many_classes(x, num_classes):
        return False
    classes = np.arange(num_classes)
    with np.errstate(over="ignore"):
        numbers = classes.astype(x.dtype).astype(float)
    ambiguous, labels = np.unique(numbers[numbers != classes]), arguments.values(x)
    if labels is None:
        return bool(len(ambiguous) == 256**x.dtype.itemsize)
    return bool(np.isin(labels.astype(float), ambiguous).any())


@patch.after("jax._src.nn.functions")
def widen_labels(module: ModuleType) -> None:
    @patch.wrap(module, "one_hot", when=has_too_many_classes)
    def one_hot(original: Any, /, x: Any, *args: Any, **kwargs: Any) -> Any:
        wide = "float32" if arguments.is_half_precision(x) else "int32"
        return original(x.astype(wide), *args, **kwargs)

    patch.watch(module, "one_hot", when=marks_a_wrong_class)
    wrapping.republish(patch, module, "one_hot", "jax.nn")
