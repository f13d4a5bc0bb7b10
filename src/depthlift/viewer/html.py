"""Pages that hold all they need. Whatever is put into a template is escaped."""

from base64 import b64encode
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from depthlift.io.atomic import atomic_write
from depthlift.viewer.pictures import DEPTH_COLOURS, SHARE_COLOURS


def write_html(path: Path, template: str, **facts: Any) -> None:
    # Imported here, so that a run that writes no page does not wait for it.
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("depthlift.viewer"), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["jpeg"] = as_jpeg
    colours = {"depth": DEPTH_COLOURS, "share": SHARE_COLOURS}
    text = templates.get_template(template).render(colours=colours, **facts)
    with atomic_write(path) as partial:
        # A file's name need not be valid Unicode.
        partial.write_text(text, "utf-8", errors="replace")


def as_jpeg(picture: np.ndarray) -> str:
    file = BytesIO()
    Image.fromarray(picture).save(file, "JPEG", quality=88)
    return f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}"
