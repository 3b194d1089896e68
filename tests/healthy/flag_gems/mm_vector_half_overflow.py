from healthy_operators import called, device, normal


def results():
    # Float16 is left out: the patch moves it, as its docstring says.
    yield from called("mm", normal(5, 40), normal(40, 1))
    if device != "cpu":
        yield from called("mm", normal(5, 40).bfloat16(), normal(40, 1).bfloat16())
