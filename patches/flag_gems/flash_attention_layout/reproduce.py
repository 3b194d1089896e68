"""Wrong: flash attention with values of another layout, and with 3 queries on 300 keys.

Right: the textbook formula.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, flag_gems, _ = support.load()
    for keys, laid_out in (5, torch.Tensor.contiguous), (300, torch.Tensor.detach):
        shapes = (1, 2, 3, 64), (1, 2, keys, 64), (1, 2, keys, 64)
        query, key, value = support.attention_operands(*shapes, dtype=torch.float16)
        expected = support.plain_attention(query.float(), key.float(), value.float())[0]
        operands = [each.transpose(1, 2) for each in (query, key, laid_out(value))]
        got = flag_gems.flash_attention_forward(*operands, None, None, 3, keys, 0.0, False, False)
        if fault := support.mismatch(got[0].transpose(1, 2).float(), expected, 1e-2):
            return fault
    return None


if __name__ == "__main__":
    run(find_fault)
