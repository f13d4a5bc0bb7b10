"""Muon (Jordan et al., 2024): momentum whose singular values are all brought close to 1.

PyTorch's own works in bfloat16, which most CPUs emulate at a tenth of float32's speed.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
ROUNDS = 5


class Muon(torch.optim.Optimizer):
    def __init__(
        self, matrices: Iterable[Tensor], rate: float, decay: float, momentum: float
    ) -> None:
        super().__init__(matrices, {"lr": rate, "weight_decay": decay, "momentum": momentum})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        rate, momentum = group["lr"], group["momentum"]
        for matrix in group["params"]:
            if matrix.grad is None:
                continue
            average = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
            average.lerp_(matrix.grad, 1 - momentum)
            update = orthogonalised(matrix.grad.lerp(average, momentum))
            rows, columns = matrix.shape
            matrix.mul_(1 - rate * group["weight_decay"])
            matrix.sub_(update, alpha=rate * max(1, rows / columns) ** 0.5)


def orthogonalised(matrix: Tensor) -> Tensor:
    """Iterates on the small Gram matrix, so that the wide one is multiplied only twice."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    gram = matrix @ matrix.T
    product = identity = torch.eye(len(gram), device=gram.device)
    a, b, c = NEWTON_SCHULZ
    for _ in range(ROUNDS):
        factor = torch.addmm(a * identity + b * gram, gram, gram, alpha=c)
        product, gram = factor @ product, factor @ gram @ factor
    return product @ matrix
