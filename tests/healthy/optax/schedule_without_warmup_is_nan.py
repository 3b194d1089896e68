import jax
import optax


def results():
    for make in (optax.cosine_onecycle_schedule, optax.linear_onecycle_schedule):
        schedule = make(20, 0.1)
        yield f"{make.__name__}, eager", [schedule(step) for step in range(22)]
        yield f"{make.__name__}, compiled", list(map(jax.jit(schedule), range(22)))
