"""Muon for the inner convolutions and AdamW for the rest, behind one step and one state."""

import torch
from torch import Tensor, nn

from depthlift.training.muon import Muon
from depthlift.training.recipe import Optimiser

MUON_MIN_WIDTH = 16


class Optimisers:
    def __init__(self, network: nn.Module, settings: Optimiser) -> None:
        self._settings = settings
        self._parameters = list(network.parameters())
        inner = [bool(settings.muon_rate) and _is_inner_kernel(p) for p in self._parameters]
        self._kernels = [p for p, chosen in zip(self._parameters, inner, strict=True) if chosen]
        others = [p for p, chosen in zip(self._parameters, inner, strict=True) if not chosen]
        # Muon takes matrices only, so it is given views that share the kernels' memory.
        self._matrices = [_as_matrix(kernel.detach()) for kernel in self._kernels]
        decay, device = settings.weight_decay, self._parameters[0].device
        # The rates are tensors, so that they can change under a recorded step.
        rate, muon_rate = torch.zeros((), device=device), torch.zeros((), device=device)
        self._parts: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(others, rate, weight_decay=decay, fused=True, capturable=rate.is_cuda)
        ]
        if self._matrices:
            self._parts.append(Muon(self._matrices, muon_rate, decay, settings.momentum))

    def set_rates(self, spent: float) -> None:
        """For this share of the budget."""
        settings = self._settings
        for part, rate in zip(self._parts, (settings.rate, settings.muon_rate), strict=False):
            part.param_groups[0]["lr"].fill_(rate * rate_factor(spent, settings))

    def step(self) -> None:
        """Applies and clears the gradients."""
        if self._settings.clip:
            nn.utils.clip_grad_norm_(self._parameters, self._settings.clip, foreach=True)
            # One freak batch must not end a long run. Clipping has spread its NaN to all gradients.
            for parameter in self._parameters:
                if parameter.grad is not None:
                    parameter.grad.nan_to_num_(0)
        for matrix, kernel in zip(self._matrices, self._kernels, strict=True):
            matrix.grad = None if kernel.grad is None else _as_matrix(kernel.grad)
        for part in self._parts:
            part.step()
        for parameter in self._parameters:
            parameter.grad = None

    def state(self) -> dict[str, Tensor]:
        return {
            f"{part}.{index}.{name}": tensor
            for part, optimiser in enumerate(self._parts)
            for index, slots in optimiser.state_dict()["state"].items()
            for name, tensor in slots.items()
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        for part, optimiser in enumerate(self._parts):
            saved = optimiser.state_dict()
            parameters = optimiser.param_groups[0]["params"]
            for key, tensor in state.items():
                owner, index, name = key.split(".")
                if int(owner) == part:
                    # Fused Adam pairs elements by position in memory, so layouts must match.
                    if tensor.ndim:
                        tensor = torch.empty_like(parameters[int(index)]).copy_(tensor)
                    saved["state"].setdefault(int(index), {})[name] = tensor
            optimiser.load_state_dict(saved)


def rate_factor(spent: float, settings: Optimiser) -> float:
    """A linear warm-up, a plateau, and a linear decay to zero."""
    rising = 0.05 + spent / settings.warmup if settings.warmup else 1
    falling = (1 - spent) / settings.decay if settings.decay else 1
    return min(rising, 1, falling)


def _is_inner_kernel(parameter: Tensor) -> bool:
    return parameter.ndim in (2, 4) and min(parameter.shape[:2]) >= MUON_MIN_WIDTH


def _as_matrix(kernel: Tensor) -> Tensor:
    """A view of a channels-last kernel, one row per output channel."""
    return kernel.movedim(1, -1).view(len(kernel), -1)
