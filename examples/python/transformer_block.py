"""A transformer block in bfloat16, eager beside compiled."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

HEAD_WIDTH = 64


def inputs(batch: int = 8, tokens: int = 512, heads: int = 12) -> dict[str, Tensor]:
    return {"x": torch.randn(batch, tokens, heads * HEAD_WIDTH).bfloat16()}


def forward_pass(x: Tensor, heads: int, compiles: bool = False) -> Callable[[], Tensor]:
    """Every call makes a block with the same weights, in the type of x and on its device."""
    torch.manual_seed(0)
    width = heads * HEAD_WIDTH
    block = nn.TransformerEncoderLayer(width, heads, 4 * width, batch_first=True, norm_first=True)
    block = block.bfloat16().to(x).eval().requires_grad_(False)
    run = torch.compile(block, dynamic=False) if compiles else block
    return lambda: run(x)


def reference(x: Tensor, heads: int) -> Tensor:
    return forward_pass(x, heads)()


# These two return functions, so making the block is set-up, and only its call is timed.


def bench_eager(x: Tensor, heads: int) -> Callable[[], Tensor]:
    return forward_pass(x, heads)


def bench_compiled(x: Tensor, heads: int) -> Callable[[], Tensor]:
    if not hasattr(torch, "compile"):
        raise NotImplementedError("torch.compile needs PyTorch 2")
    return forward_pass(x, heads, compiles=True)
