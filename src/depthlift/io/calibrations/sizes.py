"""The image size of intrinsics that come without one."""

from depthlift.core.resample import Size

# A principal point further than this share of the image from its centre is off centre.
CENTRE_REACH = 0.2


def assumed_size(size: Size, cx: float, cy: float) -> Size:
    """`size`, unless the principal point may as well be the centre of a smaller or larger image."""
    across, down = float(cx) / size[0] - 0.5, float(cy) / size[1] - 0.5
    if min(across, down) > CENTRE_REACH or max(across, down) < -CENTRE_REACH:
        raise ValueError(
            f"a principal point at ({cx}, {cy}) suggests an image of another size than "
            f"{size[0]}x{size[1]}: state the width and height that it belongs to"
        )
    return size
