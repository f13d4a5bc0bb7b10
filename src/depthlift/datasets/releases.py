"""Public sets in the folder trees they are released in."""

from pathlib import Path

from depthlift.datasets.dataset import Dataset, Files, name_within, readers


def open_stereo(root: Path, training: bool, gap: int) -> Dataset | None:
    """Middlebury 2014: SCENE/{im0.png, im1.png, disp0GT.pfm}. Any gap means the second camera."""
    files = {
        truth.parent.name: Files(truth.with_name("im1.png" if gap else "im0.png"), truth)
        for truth in sorted(root.glob("*/disp0GT.pfm"))
    }
    return Dataset("stereo", readers(files), "px", kind="disparity") if files else None


def open_rgbdd(root: Path, training: bool, gap: int) -> Dataset | None:
    """GROUP/GROUP_{train,test}/ID/ID_{RGB.jpg, HR_gt.png, LR_fill_depth.png}."""
    files = {}
    for truth in sorted(root.glob(f"*/*_{'train' if training else 'test'}/*/*_HR_gt.png")):
        number = truth.parent.name
        photo, coarse = (
            truth.with_name(number + end) for end in ("_RGB.jpg", "_LR_fill_depth.png")
        )
        files[number] = Files(photo, truth, coarse)
    return Dataset("rgbdd", readers(files, gap), "cm", 0.1, has_coarse=True) if files else None


def open_diml(root: Path, training: bool, gap: int) -> Dataset | None:
    """One size of the indoor set: SCENE/{color/ID_c.png, depth_filled/ID_depth_filled.png}."""
    files = {}
    for truth in sorted(root.glob("*/depth_filled/*_depth_filled.png")):
        photo = truth.parents[1] / "color" / truth.name.replace("_depth_filled", "_c")
        files[name_within(root, truth)] = Files(photo, truth)
    return Dataset("diml", readers(files, gap), "cm", 0.1) if files else None


def open_dydtof(root: Path, training: bool, gap: int) -> Dataset | None:
    """SCENE/SEQUENCE/{ColorImage/FRAME.jpeg, DepthMap/FRAME.npy}."""
    files = {
        name_within(root, truth): Files(
            truth.parents[1] / "ColorImage" / f"{truth.stem}.jpeg", truth
        )
        for truth in sorted(root.glob("*/*/DepthMap/*.npy"))
    }
    return Dataset("dydtof", readers(files, gap), "cm", 100) if files else None
