"""`python -m depthlift`, which is also what `torchrun -m depthlift` starts."""

import sys

from depthlift.cli.app import main

sys.exit(main())
