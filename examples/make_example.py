"""Writes the example beside this file: a generated room, as a simulated phone LiDAR reads it."""

from pathlib import Path

import numpy as np
from PIL import Image

from depthlift.synthetic.suite import reading

photo, metres, _ = reading("phone LiDAR", room=6, seed=1)
here = Path(__file__).parent
Image.fromarray(photo).save(here / "photo.jpg", quality=92)
Image.fromarray(np.rint(metres * 1000).astype(np.uint16)).save(here / "depth.png")
