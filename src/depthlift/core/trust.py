"""How far a network may believe the photo's edges. These are the levels it is trained at."""

ALIGNED = 1.0
REALIGNED = 0.5
UNGUIDED = 0.0
