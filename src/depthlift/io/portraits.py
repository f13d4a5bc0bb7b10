"""Photos that hold their own depth: Apple's HEIC, and Google's GDepth JPEG."""

import re
from base64 import b64decode
from html import unescape
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image

from depthlift.core.errors import InputError, needs_extra, reading
from depthlift.core.units import METRES_PER_UNIT
from depthlift.io.images import HEIF_SUFFIXES, Stored, check_size
from depthlift.io.orientation import UPRIGHT

XMP, EXTENDED_XMP = b"http://ns.adobe.com/xap/1.0/\0", b"http://ns.adobe.com/xmp/extension/\0"
# Each extension starts with its packet's 32-character name and length, then its own offset.
OFFSET = slice(len(EXTENDED_XMP) + 36, len(EXTENDED_XMP) + 40)
# How HEIF's levels are spread.
UNIFORM_INVERSE, UNIFORM_DISPARITY, UNIFORM_DEPTH = range(3)


class OwnDepth(NamedTuple):
    """Every level is a reading. `metres` is per unit, if the file says."""

    depth: Stored
    metres: float | None


def read_own_depth(path: Path) -> OwnDepth:
    with reading(path, "the photo"):
        found = _from_heif(path) if path.suffix.lower() in HEIF_SUFFIXES else _from_gdepth(path)
    if found is None:
        raise InputError(f"{path} holds no depth of its own: give PHOTO DEPTH")
    return found


def _from_heif(path: Path) -> OwnDepth | None:
    with needs_extra("formats", "reading HEIC"):
        import pillow_heif
    images = pillow_heif.open_heif(path, convert_hdr_to_8bit=False).info.get("depth_images")
    if not images:
        return None
    width, height = images[0].size
    check_size(width, height, f"the depth in {path}")
    shares, facts = _shares(np.asarray(images[0])), images[0].info["metadata"]
    spread = facts["representation_type"]
    if spread == UNIFORM_DISPARITY:
        inverse = _between(facts["d_min"], facts["d_max"], shares)
        depth = np.divide(1, inverse, out=np.zeros_like(inverse), where=inverse > 0)
    elif spread == UNIFORM_INVERSE:
        depth = 1 / _between(1 / facts["z_far"], 1 / facts["z_near"], shares)
    elif spread == UNIFORM_DEPTH:
        depth = _between(facts["z_near"], facts["z_far"], shares)
    else:
        raise ValueError("its depth is stored on a curve of its own, which is not supported")
    # The decoder turns the depth upright, as it does the photo.
    return OwnDepth(Stored(depth, UPRIGHT), 1.0)


def _from_gdepth(path: Path) -> OwnDepth | None:
    with Image.open(path) as photo:
        segments = [data for _, data in getattr(photo, "applist", ())]
        orientation = photo.getexif().get(ExifTags.Base.Orientation, UPRIGHT)
    parts = sorted((s[OFFSET], s[OFFSET.stop :]) for s in segments if s.startswith(EXTENDED_XMP))
    packets = [*(s for s in segments if s.startswith(XMP)), *(part for _, part in parts)]
    text = b"".join(packets).decode(errors="replace")
    # XMP writes a property as an attribute or as an element.
    found = re.findall(r"""(?<!/)GDepth:(\w+)(?:\s*=\s*["']|>)([^"'<]*)""", text)
    facts = {name: unescape(value).strip() for name, value in found}
    if "Data" not in facts:
        return None
    with Image.open(BytesIO(b64decode(facts["Data"]))) as image:
        check_size(*image.size, f"the depth in {path}")
        shares = _shares(np.asarray(image if image.mode == "I;16" else image.convert("L")))
    near, far = float(facts["Near"]), float(facts["Far"])
    match facts["Format"]:
        case "RangeLinear":
            depth = _between(near, far, shares)
        case "RangeInverse":
            depth = 1 / _between(1 / near, 1 / far, shares)
        case other:
            raise ValueError(f"its depth has the unknown format {other}")
    return OwnDepth(Stored(depth, orientation), METRES_PER_UNIT.get(facts.get("Units", "")))


def _shares(levels: np.ndarray) -> np.ndarray:
    return levels / np.float32(np.iinfo(levels.dtype).max)


def _between(first: float, last: float, shares: np.ndarray) -> np.ndarray:
    return first + (last - first) * shares
