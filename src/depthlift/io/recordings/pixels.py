"""The pixels of ROS's Image and CompressedImage."""

import re
from io import BytesIO
from typing import Any, Literal

import cv2
import numpy as np
from PIL import Image

from depthlift.io.images import check_size

Role = Literal["depth", "colour", "grey"]

DEPTH_TYPES = {"16uc1": "u2", "mono16": "u2", "32fc1": "f4", "64fc1": "f8"}
# For each encoding of a photo: its bytes per pixel, and the conversion to RGB.
PHOTO_ENCODINGS: dict[str, tuple[int, int | None]] = {
    **dict.fromkeys(("mono8", "8uc1"), (1, None)),
    "rgb8": (3, None),
    "rgba8": (4, None),
    **dict.fromkeys(("bgr8", "8uc3"), (3, cv2.COLOR_BGR2RGB)),
    **dict.fromkeys(("bgra8", "8uc4"), (4, cv2.COLOR_BGRA2RGB)),
    **dict.fromkeys(("yuv422", "uyvy"), (2, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (2, cv2.COLOR_YUV2RGB_YUY2)),
    "bayer_rggb8": (1, cv2.COLOR_BayerRGGB2RGB),
    "bayer_bggr8": (1, cv2.COLOR_BayerBGGR2RGB),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGBRG2RGB),
    "bayer_grbg8": (1, cv2.COLOR_BayerGRBG2RGB),
}
# Sixteen-bit images on topics with these words are not depth.
OTHER_WORDS = re.compile(
    r"(?<![a-z])(ir|infra|infrared|conf|confidence|amplitude|disparity)(?![a-z])"
)
PNG_MAGIC = b"\x89PNG"


def role_of(message: Any, topic: str) -> Role | None:
    encoding, topic = _encoding(message), topic.lower()
    if encoding in DEPTH_TYPES:
        is_depth = not OTHER_WORDS.search(topic) and (encoding != "mono16" or "depth" in topic)
        return "depth" if is_depth else None
    if encoding in PHOTO_ENCODINGS:
        return "grey" if PHOTO_ENCODINGS[encoding] == (1, None) else "colour"
    return None


def pixels_of(message: Any) -> np.ndarray:
    """Depth in its own number type, grey, or RGB(A)."""
    encoding = _encoding(message)
    if hasattr(message, "format"):
        pixels = _decompressed(message.data.tobytes(), encoding)
        # Only a mosaic is stored as it came; other photos are ordinary files.
        if not encoding.startswith("bayer"):
            return pixels
    elif encoding in DEPTH_TYPES:
        order = ">" if message.is_bigendian else "<"
        return _rows(message, np.dtype(order + DEPTH_TYPES[encoding]), 1)
    elif encoding in PHOTO_ENCODINGS:
        pixels = _rows(message, np.dtype(np.uint8), PHOTO_ENCODINGS[encoding][0])
    else:
        raise ValueError(f"the encoding {encoding} is not supported")
    conversion = PHOTO_ENCODINGS[encoding][1]
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def _encoding(message: Any) -> str:
    """A compressed image's format is like "16UC1; compressedDepth png", or merely "png"."""
    if hasattr(message, "encoding"):
        return message.encoding.lower()
    named = message.format.lower().partition(";")[0].strip()
    if named in DEPTH_TYPES or named in PHOTO_ENCODINGS:
        return named
    if named not in ("png", "jpeg", "jpg", "tiff"):
        return named
    with Image.open(BytesIO(message.data)) as image:
        return {"I;16": "16uc1", "F": "32fc1", "L": "mono8"}.get(image.mode, "rgb8")


def _rows(message: Any, number: np.dtype, channels: int) -> np.ndarray:
    """Rows may be padded, and some drivers state their step wrongly."""
    width, height = message.width, message.height
    check_size(width, height, "the image")
    rows = message.data.reshape(height, -1)[:, : width * channels * number.itemsize]
    return np.ascontiguousarray(rows).view(number).reshape(height, width, channels)


def _decompressed(data: bytes, encoding: str) -> np.ndarray:
    """compressedDepth puts three numbers before its PNG, and stores floats as inverse depth."""
    has_header = encoding in DEPTH_TYPES and data[12:16] == PNG_MAGIC
    if encoding in DEPTH_TYPES and data[:2] not in (b"II", b"MM") and PNG_MAGIC not in data[:16]:
        raise ValueError("its depth is not compressed as PNG: RVL and JPEG are not supported")
    with Image.open(BytesIO(data[12:] if has_header else data)) as image:
        check_size(*image.size, "the image")
        pixels = np.asarray(image)
    if not (has_header and encoding == "32fc1"):
        return pixels
    gain, offset = np.frombuffer(data, "<f4", 2, offset=4)
    return np.divide(gain, pixels - offset, out=np.zeros(pixels.shape, "f4"), where=pixels > 0)
