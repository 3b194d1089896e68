"""Wrong: attention with a bias, and with 130 keys of padding on the left.

Right: the textbook formula.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, flag_gems, _ = support.load()
    query, key, value, bias = support.attention_operands(
        (1, 1, 3, 128), (1, 1, 135, 128), (1, 1, 135, 128), (1, 1, 3, 135)
    )
    padding = torch.zeros_like(bias)
    padding[..., :130] = -torch.inf
    for mask in bias, padding:
        got = flag_gems.scaled_dot_product_attention(query, key, value, mask)
        if fault := support.mismatch(got, support.plain_attention(query, key, value, mask)[0]):
            return fault
    return None


if __name__ == "__main__":
    run(find_fault)
