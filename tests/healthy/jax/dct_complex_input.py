import jax
from healthy_inputs import eager_and_jitted, normal
from jax.scipy import fft


def results():
    yield from eager_and_jitted("dct", fft.dct, normal(4, 8))
    yield "the others", jax.jit(lambda x: (fft.idct(x), fft.dctn(x), fft.idctn(x)))(normal(4, 8))
