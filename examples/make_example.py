"""Writes the example beside this file: a generated scene, and a simulated sensor's reading."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image

from depthlift.synthetic.arrays import scene_arrays
from depthlift.synthetic.dice import Dice
from depthlift.synthetic.sensor import simulate_sensor

SIDE, RATIO = 480, 7.5

photo, truth = scene_arrays(1, (SIDE, SIDE))
reading = simulate_sensor(Dice(1, 1), torch.from_numpy(truth)[None, None], round(SIDE / RATIO))
here = Path(__file__).parent
Image.fromarray(photo).save(here / "photo.jpg", quality=92)
Image.fromarray(np.rint(reading[0, 0].numpy() * 1000).astype(np.uint16)).save(here / "depth.png")
