"""A cubin and a PTX text, each embedded by `embed-cubin`, are loaded and launched on a GPU."""

import ctypes
import sys

import pytest
from embed.toolchain import START, build, run

KERNEL = (
    'extern "C" __global__ void squares(int* x) { x[threadIdx.x] = threadIdx.x * threadIdx.x; }'
)
# Written out, because a driver refuses the PTX of a toolkit newer than itself.
PTX = b"""
.version 7.0
.target sm_52
.address_size 64
.visible .entry squares(.param .u64 x) {
  .reg .u32 %thread, %square;
  .reg .u64 %address;
  ld.param.u64 %address, [x];
  mov.u32 %thread, %tid.x;
  mul.lo.u32 %square, %thread, %thread;
  mad.wide.u32 %address, %thread, 4, %address;
  st.u32 [%address], %square;
  ret;
}
"""
THREADS = 64
COMPUTE_CAPABILITY_MAJOR, COMPUTE_CAPABILITY_MINOR = 75, 76


@pytest.fixture
def driver():
    try:
        cuda = ctypes.CDLL("libcuda.so.1")
    except OSError:
        pytest.skip("needs an NVIDIA driver")
    context = ctypes.c_void_p()
    if cuda.cuInit(0) or cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0):
        pytest.skip("needs an NVIDIA GPU")
    assert cuda.cuCtxPushCurrent_v2(context) == 0
    yield cuda
    cuda.cuCtxPopCurrent_v2(ctypes.byref(context))
    cuda.cuDevicePrimaryCtxRelease_v2(0)


def address_in_a_library(image):
    """Embed and link `image`, with text right behind it that would spoil unterminated PTX."""
    source = f"extern const char {START}[]; const void* image(void) {{ return {START}; }}"
    code = build(image.with_name("code.c"), source)
    behind = 'const char behind[] __attribute__((aligned(1))) = "not PTX";'
    command = [sys.executable, "-m", "autopatch", "embed-cubin", "--name", "k", "--cubin", image]
    run(*command, "--input-obj", code, "--output-obj", code)
    library = image.with_name("library.so")
    run("gcc", "-shared", code, build(image.with_name("behind.c"), behind), "-o", library)
    return ctypes.CFUNCTYPE(ctypes.c_void_p)(("image", ctypes.CDLL(str(library))))()


def launch(driver, address):
    module, kernel, memory = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    result = (ctypes.c_int * THREADS)()
    size = ctypes.c_size_t(ctypes.sizeof(result))
    assert driver.cuModuleLoadData(ctypes.byref(module), ctypes.c_void_p(address)) == 0
    assert driver.cuModuleGetFunction(ctypes.byref(kernel), module, b"squares") == 0
    assert driver.cuMemAlloc_v2(ctypes.byref(memory), size) == 0
    parameters = (ctypes.c_void_p * 1)(ctypes.addressof(memory))
    assert driver.cuLaunchKernel(kernel, 1, 1, 1, THREADS, 1, 1, 0, None, parameters, None) == 0
    assert driver.cuMemcpyDtoH_v2(result, memory, size) == 0
    assert driver.cuMemFree_v2(memory) == 0
    assert driver.cuModuleUnload(module) == 0
    return list(result)


def test_embedded_cubin_runs(driver, tmp_path):
    major, minor = ctypes.c_int(), ctypes.c_int()
    assert driver.cuDeviceGetAttribute(ctypes.byref(major), COMPUTE_CAPABILITY_MAJOR, 0) == 0
    assert driver.cuDeviceGetAttribute(ctypes.byref(minor), COMPUTE_CAPABILITY_MINOR, 0) == 0
    source, cubin = tmp_path / "kernel.cu", tmp_path / "kernel.cubin"
    source.write_text(KERNEL)
    run("nvcc", "-cubin", f"-arch=sm_{major.value}{minor.value}", source, "-o", cubin)
    assert launch(driver, address_in_a_library(cubin)) == [n * n for n in range(THREADS)]


def test_embedded_ptx_runs(driver, tmp_path):
    ptx = tmp_path / "kernel.ptx"
    ptx.write_bytes(PTX)
    assert launch(driver, address_in_a_library(ptx)) == [n * n for n in range(THREADS)]
