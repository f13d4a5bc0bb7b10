"""One generated scene as NumPy arrays, for examples, tests and benchmarks."""

import numpy as np

from depthlift.core.resample import Size
from depthlift.synthetic.camera import photograph
from depthlift.synthetic.dice import Dice
from depthlift.synthetic.scenes import generate_scenes


def scene_arrays(seed: int, size: Size) -> tuple[np.ndarray, np.ndarray]:
    """A photo, uint8 (H, W, 3), and its true depth in metres, float32 (H, W)."""
    dice = Dice(("arrays", seed), 1)
    scenes = generate_scenes(dice, max(size))
    photo = (photograph(dice, scenes.photo)[0].permute(1, 2, 0) * 255).round().byte()
    window = slice(size[1]), slice(size[0])
    return photo.numpy()[window].copy(), scenes.depth[0, 0].numpy()[window].copy()
