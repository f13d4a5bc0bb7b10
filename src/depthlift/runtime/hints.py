"""DINOv2's features of a photo. Our wheel holds its graph alone; the weights are fetched once."""

import math
import os
import re
from pathlib import Path

import numpy as np

from depthlift.core.architectures import HINT_CELL, HINT_PATCH
from depthlift.core.errors import ModelError, needs_extra, reading
from depthlift.core.resample import resize_smoothly, scaled, size_of

REPOSITORY, FILE = "facebook/dinov2-small", "model.safetensors"
LOCAL_FILE_VARIABLE = "DEPTHLIFT_DINOV2"
GRAPH = Path(__file__).with_name("dinov2-small.onnx")
# Attention takes time with the square of the patches.
FEWEST_PATCHES, MOST_PATCHES = 300, 1600
# What Hugging Face's names of the parameters have that ours do not.
_NESTING = re.compile(r"attention\.|output\.|mlp\.|patch_embeddings\.|\.lambda1")
_UNUSED = ("layernorm.", "embeddings.mask_token")


def dinov2_weights() -> dict[str, np.ndarray]:
    """Under the names of `nets.dinov2.Dinov2`."""
    with needs_extra("large", "lift-large"):
        from safetensors.numpy import load_file

        path = os.environ.get(LOCAL_FILE_VARIABLE) or _fetched()
    with reading(path, "DINOv2's weights", ModelError):
        weights = {
            _NESTING.sub("", name).replace("encoder.layer.", "layers."): array
            for name, array in load_file(path).items()
            if not name.startswith(_UNUSED)
        }
        if weights["embeddings.cls_token"].shape != (1, 1, 384):
            raise ValueError(f"they are not those of {REPOSITORY}")
    return weights


def in_patches(photo: np.ndarray, shrink: float = 1) -> np.ndarray:
    """The photo as DINOv2 takes it, float32 (1, 3, H, W), with a patch for each cell of a
    network that works at the photo's size over `shrink`."""
    pixels = math.prod(size_of(photo))
    count = min(max(pixels / (HINT_CELL * shrink) ** 2, FEWEST_PATCHES), MOST_PATCHES)
    across, down = scaled(size_of(photo), math.sqrt(count / pixels))
    resized = resize_smoothly(photo, (across * HINT_PATCH, down * HINT_PATCH))
    return np.multiply(resized.transpose(2, 0, 1)[None], np.float32(1 / 255), order="C")


def _fetched() -> str:
    """From the cache if it is there, so that later runs need no network."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(REPOSITORY, FILE)
    if isinstance(cached, str):
        return cached
    try:
        return hf_hub_download(REPOSITORY, FILE)
    except Exception as error:
        raise ModelError(
            "lift-large needs DINOv2's weights (88 MB), and cannot fetch them: download "
            f"https://huggingface.co/{REPOSITORY}/resolve/main/{FILE} on another machine, and set "
            f"{LOCAL_FILE_VARIABLE} to that file's path"
        ) from error
