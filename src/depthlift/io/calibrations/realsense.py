"""RealSense's parameters, saved as JSON under the SDK's field names."""

from typing import Any

import numpy as np


def from_realsense(document: dict[str, Any]) -> dict[str, Any]:
    photo = _camera(document["color_intrinsics"])
    if "depth_intrinsics" not in document:
        return {"photo": photo}
    extrinsics = document["extrinsics"]
    return {
        "photo": photo,
        "depth": _camera(document["depth_intrinsics"]),
        # The SDK lists the rotation column by column.
        "rotation": np.reshape(extrinsics["rotation"], (3, 3)).T.tolist(),
        "translation": extrinsics["translation"],
    }


def _camera(intrinsics: dict[str, Any]) -> dict[str, Any]:
    if any(fisheye in str(intrinsics.get("model")).lower() for fisheye in ("theta", "kannala")):
        raise ValueError("fisheye lenses are not supported")
    return {
        **{name: intrinsics[name] for name in ("width", "height", "fx", "fy")},
        "cx": intrinsics["ppx"],
        "cy": intrinsics["ppy"],
        "distortion": intrinsics.get("coeffs", ()),
    }
