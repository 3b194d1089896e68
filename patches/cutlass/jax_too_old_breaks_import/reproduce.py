"""Import cutlass beside a jax that lacks the narrowest float types.

Wrong: an AttributeError about jax.
Right: the import succeeds; the bridge works, or reports itself unavailable.
"""

import reproduce_harness as harness

from autopatch.reproducer import run


def check():
    import jax.numpy as jnp

    if hasattr(jnp, "float8_e8m0fnu") and hasattr(jnp, "float4_e2m1fn"):
        raise RuntimeError("this jax is recent enough")
    harness.configure()
    try:
        import cutlass.cute  # noqa: F401
    except AttributeError as error:
        if "module 'jax" not in str(error):
            raise
        return f"got {error!r}, expected the import to succeed"
    return None


if __name__ == "__main__":
    run(check)
