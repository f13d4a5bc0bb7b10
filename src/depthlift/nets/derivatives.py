"""First- and second-order maps by central differences (MOMNet, eq. 2 and 4). All (N, C, H, W)."""

from torch import Tensor

from depthlift.nets.operators import extend

# The root's slope is infinite at 0, which is every flat region.
ROOT_FLOOR = 1e-12


def safe_root(x: Tensor) -> Tensor:
    return (x + ROOT_FLOOR).sqrt()


def gradient(x: Tensor) -> tuple[Tensor, Tensor]:
    """d/dx and d/dy."""
    p = extend(x)
    return (p[..., 1:-1, 2:] - p[..., 1:-1, :-2]) / 2, (p[..., 2:, 1:-1] - p[..., :-2, 1:-1]) / 2


def hessian(x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """d2/dx2, d2/dy2 and d2/dxdy."""
    p = extend(x)
    xx = p[..., 1:-1, 2:] + p[..., 1:-1, :-2] - 2 * x
    yy = p[..., 2:, 1:-1] + p[..., :-2, 1:-1] - 2 * x
    xy = (p[..., 2:, 2:] + p[..., :-2, :-2] - p[..., 2:, :-2] - p[..., :-2, 2:]) / 4
    return xx, yy, xy


def gradient_norm(x: Tensor) -> Tensor:
    """Eq. 2."""
    dx, dy = gradient(x)
    return safe_root(dx * dx + dy * dy)


def hessian_norm(x: Tensor) -> Tensor:
    """Eq. 4."""
    xx, yy, xy = hessian(x)
    return safe_root(xx * xx + yy * yy + 2 * xy * xy)
