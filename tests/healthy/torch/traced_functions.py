"""Dynamo must be able to import the module of a function that it traces."""

import torch


class MixedProduct(torch.autograd.Function):
    """Its backward mixes types, so it runs only under autocast."""

    @staticmethod
    def forward(ctx, x, weight):
        ctx.save_for_backward(x.bfloat16(), weight)
        return (x @ weight).float()

    @staticmethod
    def backward(ctx, gradient):
        x, weight = ctx.saved_tensors
        return (gradient @ weight.T).float(), (x.T @ gradient).float()


class Cube(torch.autograd.Function):
    generate_vmap_rule = True

    @staticmethod
    def forward(x):
        return x * x * x

    @staticmethod
    def setup_context(ctx, inputs, output):
        ctx.save_for_backward(*inputs)

    @staticmethod
    def backward(ctx, gradient):
        return 3 * ctx.saved_tensors[0].square() * gradient


def cube(x):
    return Cube.apply(x)


def sum_of_sines(x):
    return x.sin().sum()


def double_the_output(module, args, output):
    return output * 2
