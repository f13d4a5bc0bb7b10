"""One generated scene as NumPy arrays, for examples, tests and benchmarks."""

import numpy as np
from torch import Tensor

from depthlift.core.resample import Size
from depthlift.synthetic.camera import photograph
from depthlift.synthetic.randomness import Randomness
from depthlift.synthetic.scenes import generate_scenes


def scene_arrays(seed: int, size: Size) -> tuple[np.ndarray, np.ndarray]:
    """A photo, uint8 (H, W, 3), and its true depth in metres, float32 (H, W)."""
    rng = Randomness(("arrays", seed), 1)
    scenes = generate_scenes(rng, max(size))
    photo = photo_array(photograph(rng, scenes.photo))
    window = slice(size[1]), slice(size[0])
    return photo[window].copy(), scenes.depth[0, 0].numpy()[window].copy()


def photo_array(photo: Tensor) -> np.ndarray:
    """(1, 3, H, W) in 0..1 to uint8 (H, W, 3)."""
    return (photo[0].permute(1, 2, 0) * 255).round().byte().contiguous().numpy()
