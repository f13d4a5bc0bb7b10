"""Resizing arrays. Sizes are (width, height), and pixel centres lie at half-integers."""

import cv2
import numpy as np
from PIL import Image

Size = tuple[int, int]

ASPECT_TOLERANCE = 0.01


def size_of(image: np.ndarray) -> Size:
    return image.shape[1], image.shape[0]


def scaled(size: Size, factor: float) -> Size:
    return max(1, round(size[0] * factor)), max(1, round(size[1] * factor))


def same_shape(first: Size, second: Size) -> bool:
    """Whether two sizes have one aspect ratio, give or take rounding."""
    small, large = sorted((first, second), key=max)
    fitted = scaled(large, max(small) / max(large))
    return all(
        abs(a - b) <= max(1, ASPECT_TOLERANCE * b) for a, b in zip(fitted, small, strict=True)
    )


def resize_smoothly(image: np.ndarray, size: Size) -> np.ndarray:
    if size == size_of(image):
        return image
    shrinks = size[0] < image.shape[1]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def resize_mask(mask: np.ndarray, size: Size) -> np.ndarray:
    if mask.all() or not mask.any():
        return np.full(size[::-1], mask.flat[0], bool)
    return resize_nearest(mask, size)


def resize_nearest(image: np.ndarray, size: Size) -> np.ndarray:
    numbers = image.view(np.uint8) if image.dtype == bool else image
    resized = cv2.resize(numbers, size, interpolation=cv2.INTER_NEAREST_EXACT)
    return resized.astype(image.dtype, copy=False)


def resize_bicubic(depth: np.ndarray, size: Size) -> np.ndarray:
    """Pillow's bicubic on float32, which defines the benchmarks in both directions."""
    return resize_with(depth, size, "bicubic")


def resize_with(depth: np.ndarray, size: Size, kernel: str) -> np.ndarray:
    return np.array(Image.fromarray(depth).resize(size, Image.Resampling[kernel.upper()]))


def with_longer_side(size: Size, side: int) -> Size:
    return scaled(size, side / max(size))


def at_most(size: Size, side: int) -> Size:
    return scaled(size, min(1, side / max(size)))


def pixel_grid(size: Size) -> np.ndarray:
    """Every pixel's index, complex64 (height, width)."""
    columns, rows = (np.arange(side, dtype=np.float32) for side in size)
    return columns + np.complex64(1j) * rows[:, None]


def sample(
    image: np.ndarray,
    pixels: np.ndarray,
    interpolation: int = cv2.INTER_LINEAR,
    border: int = cv2.BORDER_CONSTANT,
) -> np.ndarray:
    """`image` at the 2D array of `pixels`, each column + i * row. Outside it reads 0."""
    return cv2.remap(image, as_pairs(pixels), None, interpolation, borderMode=border)


def shifted(image: np.ndarray, offset: complex) -> np.ndarray:
    """Each pixel's neighbour at a whole `offset`, x + iy. The border is repeated."""
    x, y, (width, height) = int(offset.real), int(offset.imag), size_of(image)
    reach = max(abs(x), abs(y))
    padded = cv2.copyMakeBorder(image, reach, reach, reach, reach, cv2.BORDER_REPLICATE)
    return padded[reach + y : reach + y + height, reach + x : reach + x + width].copy()


def as_pairs(numbers: np.ndarray) -> np.ndarray:
    """Complex (...) to float32 (..., 2), as OpenCV takes them."""
    return np.ascontiguousarray(numbers, np.complex64)[..., None].view(np.float32)


def as_complex(real: np.ndarray, imaginary: np.ndarray) -> np.ndarray:
    """`real + 1j * imaginary`, which would take three passes."""
    numbers = np.empty(np.shape(real), np.result_type(real, imaginary, np.complex64))
    numbers.real, numbers.imag = real, imaginary
    return numbers


def peak_offset(before: np.ndarray, peak: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Where the parabola through three neighbouring samples peaks, from -1 to 1."""
    return ((before - after) / np.minimum(2 * (before + after - 2 * peak), -1e-12)).clip(-1, 1)
