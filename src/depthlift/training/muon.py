"""Muon (Jordan et al., 2024): momentum whose singular values are all brought close to 1.

PyTorch's own works in bfloat16, which most CPUs emulate at a tenth of float32's speed.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
ROUNDS = 5


class Muon(torch.optim.Optimizer):
    def __init__(
        self, matrices: Iterable[Tensor], rate: Tensor, decay: float, momentum: float
    ) -> None:
        super().__init__(matrices, {"lr": rate, "weight_decay": decay, "momentum": momentum})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        rate, momentum = group["lr"], group["momentum"]
        kept = 1 - rate * group["weight_decay"]
        by_rank: dict[int, list[tuple[Tensor, Tensor]]] = defaultdict(list)
        for matrix in group["params"]:
            if matrix.grad is None:
                continue
            if not (state := self.state[matrix]):
                state["momentum_buffer"] = torch.zeros_like(matrix)
            average = state["momentum_buffer"].lerp_(matrix.grad, 1 - momentum)
            by_rank[min(matrix.shape)].append((matrix, matrix.grad.lerp(average, momentum)))
        for alike in by_rank.values():
            matrices, directions = zip(*alike, strict=True)
            for matrix, update in zip(matrices, orthogonalised(directions), strict=True):
                rows, columns = matrix.shape
                matrix.mul_(kept).addcmul_(update, rate, value=-(max(1, rows / columns) ** 0.5))


def orthogonalised(matrices: Sequence[Tensor]) -> list[Tensor]:
    """Their shorter sides must be equal. It iterates on all the small Gram matrices at once, so
    that each matrix itself is multiplied only twice."""
    tall = [matrix.shape[0] > matrix.shape[1] for matrix in matrices]
    gram = torch.stack([m.T @ m if t else m @ m.T for m, t in zip(matrices, tall, strict=True)])
    squared_norm = gram.diagonal(dim1=1, dim2=2).sum(1).clamp(min=1e-14)[:, None, None]
    identity = torch.eye(gram.shape[1], device=gram.device)
    gram, product = gram / squared_norm, identity * squared_norm.rsqrt()
    a, b, c = NEWTON_SCHULZ
    for _ in range(ROUNDS):
        factor = torch.baddbmm(a * identity + b * gram, gram, gram, alpha=c)
        product, gram = factor @ product, factor @ gram @ factor
    return [m @ p.T if t else p @ m for m, p, t in zip(matrices, product, tall, strict=True)]
