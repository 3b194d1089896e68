"""flex_attention refuses a BlockMask that was cut to the query blocks of one chunk.

Right: each chunk's output is that part of the whole output.
"""

from autopatch.reproducer import run


def find_fault():
    import torch

    if torch.__version__ < "2.6":
        return None  # A mask has no length before that.
    from torch.nn.attention.flex_attention import create_block_mask, flex_attention

    def causal_from(start):
        return lambda batch, head, query, key: key <= query + start

    query, key, value = torch.randn(3, 1, 1, 200, 16)
    whole = create_block_mask(causal_from(0), 1, 1, 200, 200, device="cpu")
    hidden = torch.ones(200, 200).triu(1).bool()
    expected = (query @ key.mT / 4).masked_fill(hidden, -torch.inf).softmax(-1) @ value
    for block in (0, 1):
        mask, rows = whole[:, :, block : block + 1], slice(128 * block, 128 * block + 128)
        mask.mask_mod = causal_from(rows.start)
        try:
            got = flex_attention(query[:, :, rows], key, value, block_mask=mask)
        except ValueError as error:
            if "block_mask was created for" in str(error):
                return f"the mask of block {block} has the shape {mask.shape}, and is refused"
            raise
        if not torch.allclose(got, expected[:, :, rows], atol=1e-4):
            return f"the output of block {block} is wrong"


if __name__ == "__main__":
    run(find_fault)
