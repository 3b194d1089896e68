"""No default patch changes a bit for inputs that its bug does not touch."""

import ast
import importlib.util

import pytest

from tools import same_bits
from tools.matrix.environments import ROOT

PATCHES = sorted((ROOT / "patches").glob("*/*/patch.py"))
LIBRARIES = sorted({path.parent.name for path in same_bits.HEALTHY.glob("*/*.py")})


def declared(path):
    (call,) = [
        node
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "Patch"
    ]
    return {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}


@pytest.mark.parametrize("library", sorted({path.parts[-3] for path in PATCHES}))
def test_each_default_wrong_result_patch_has_healthy_inputs(library):
    fields = {path.parent.name: declared(path) for path in PATCHES if path.parts[-3] == library}
    needed = {
        name
        for name, field in fields.items()
        if field["kind"] == "wrong-result" and not field.get("opt_in")
    }
    assert needed - {path.stem for path in same_bits.healthy_files(library)} == set()


@pytest.mark.parametrize(
    "library",
    [pytest.param(each, marks=pytest.mark.slow) if each == "jax" else each for each in LIBRARIES],
)
def test_healthy_inputs_give_the_same_bits_off_and_on(library):
    if importlib.util.find_spec(library) is None:
        pytest.skip(f"{library} is not installed")
    comparison = same_bits.compare(library)
    assert comparison.compared
    assert comparison.differences == []


def test_fingerprints_tell_apart_what_equality_does_not():
    values = [0, 0.0, -0.0, False, "0", b"0", None, [0], {"0": 0}]
    assert len(set(map(same_bits.fingerprint, values))) == len(values)
    with pytest.raises(TypeError):
        same_bits.fingerprint(object())


@pytest.mark.parametrize("module", ["numpy", "jax.numpy", "torch"])
def test_fingerprints_of_arrays_cover_bits_type_and_shape(module):
    arrays = pytest.importorskip(module)
    zeros, nan = arrays.zeros(2, dtype=arrays.float32), arrays.asarray(float("nan"))
    values = [zeros, -zeros, zeros.reshape(1, 2), arrays.zeros(2, dtype=arrays.int32), nan]
    assert len(set(map(same_bits.fingerprint, values))) == len(values)
    assert same_bits.fingerprint(nan) == same_bits.fingerprint(arrays.asarray(float("nan")))


def test_a_changed_value_and_a_missing_one_are_differences():
    found = same_bits.differences({"a": "1", "b": "2", "c": "3"}, {"a": "1", "b": "4", "d": "5"})
    assert found == ["b: 2 off, 4 on", "c: 3 off, missing on", "d: missing off, 5 on"]
