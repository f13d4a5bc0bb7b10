"""The papers' fast operators against their literal forms, for a 640x480 output at x4.

python -m benchmarks.operators
"""

import torch

from benchmarks.timing import milliseconds, print_head, print_row
from depthlift.nets.c2pd.capo import Capo
from depthlift.nets.c2pd.pcgd import Pcgd
from depthlift.nets.momnet.matching import retrieve, select
from tests.nets import literal

torch.set_grad_enabled(False)
depth, guide, features = (torch.randn(1, channels, 480, 640) for channels in (1, 1, 32))
square, line = Capo((3, 3), 64), Capo((1, 4), 32)
pcgd = Pcgd(line)
queries, keys = torch.randn(2, 1, 64, 120, 160)

CASES = {
    "CAPO 3x3": (lambda: square(depth, guide), lambda: literal.capo(square, depth, guide)),
    "CAPO 1x4": (lambda: line(depth, guide), lambda: literal.capo(line, depth, guide)),
    "PCGD": (lambda: pcgd(depth, features), lambda: literal.pcgd(pcgd, depth, features)),
    "matching, 64 channels": (
        lambda: select(keys, retrieve(queries, keys, 3)),
        lambda: literal.match(queries, keys, 3),
    ),
}

print_head("operator", "ours, ms", "literal, ms", "speed-up")
for name, forms in CASES.items():
    fast, plain = (milliseconds(form, 3 if "matching" in name else 21) for form in forms)
    print_row(name, f"{fast:.0f}", f"{plain:.0f}", f"{plain / fast:.1f}")
