"""Writes the examples beside this file, as a simulated phone LiDAR reads them: a generated room,
and a scan of a rendered one.

python -m examples.make_example FURNITURE
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.generated_scans import Phone, write_scan
from depthlift.synthetic.suite import reading
from depthlift.synthetic.worlds.catalogue import Catalogue

photo, metres, _ = reading("phone LiDAR", room=6, seed=1)
here = Path(__file__).parent
Image.fromarray(photo).save(here / "photo.jpg", quality=92)
Image.fromarray(np.rint(metres * 1000).astype(np.uint16)).save(here / "depth.png")

with TemporaryDirectory() as folder:
    write_scan(Catalogue(Path(sys.argv[1])), 100, Path(folder), 5, 480, Phone(grainy=False))
    shutil.copytree(Path(folder, "capture"), here / "scan", dirs_exist_ok=True)
