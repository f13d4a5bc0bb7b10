"""How far apart two depths may be, as a share of the depth."""

# Within this they are one surface. Beyond it there is an edge between them, or one is wrong.
SAME_SURFACE = 0.03
# A confidence is the chance of an error under this.
CONFIDENT_ERROR = 0.01
