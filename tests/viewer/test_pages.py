"""Both pages, driven in headless Chromium."""

import io
import re

import numpy as np
import pytest
from PIL import Image

import depthlift
from depthlift.core.correction import Correction
from depthlift.core.resample import resize_smoothly
from depthlift.evaluation.protocol import drifted

HOSTILE = "<img src=x onerror=alert(1)>"


def canvas(page):
    """What is on the canvas once it has been drawn again."""
    page.wait_for_selector("[data-drawn]")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    shot = Image.open(io.BytesIO(page.locator("canvas").screenshot()))
    return np.asarray(shot.convert("RGB")).astype(int)


def differs(first, second):
    rows = min(len(first), len(second))
    return (np.abs(first[:rows] - second[:rows]).max(2) > 12).mean()


def readout(page, x, y):
    page.mouse.move(x, y)
    return page.locator("output").inner_text()


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end)
    page.mouse.up()


@pytest.fixture(scope="module")
def result(lift, scene):
    millimetres = (1000 * resize_smoothly(scene.truth, (96, 72))).astype(np.uint16)
    millimetres[:, :20] = 0
    return lift(drifted(scene.photo, Correction(0.03)), millimetres)


@pytest.fixture
def page(result, visit, tmp_path):
    result.save(tmp_path / "result.html")
    page = visit(tmp_path / "result.html")
    canvas(page)
    return page


def test_the_slider_trades_input_for_result(page):
    halves = canvas(page)
    page.locator("[name=split]").fill("0")
    all_result = canvas(page)
    assert differs(halves[40:, :490], all_result[40:, :490]) > 0.01
    assert differs(halves[40:, 510:], all_result[40:, 510:]) == 0
    drag(page, (2, 300), (800, 300))
    assert float(page.locator("[name=split]").input_value()) == pytest.approx(0.8)


def test_the_readout_gives_the_result_in_metres(page, result):
    for place in (450, 200), (600, 350), (780, 500):
        text = readout(page, *place)
        column, row, metres, percent = re.search(
            r"pixel (\d+), (\d+).*result ([\d.]+) m.*confidence (\d+)%", text
        ).groups()
        pixel = int(row), int(column)
        assert float(metres) == pytest.approx(result.depth[pixel] / 1000, abs=0.002)
        assert int(percent) == round(100 * result.confidence[pixel])
    assert "input hole · result hole" in readout(page, 200, 300)


def test_zoom_holds_the_pixel_under_the_cursor_and_a_drag_pans(page):
    whole, under = canvas(page), readout(page, 620, 300)
    page.mouse.wheel(0, -600)
    assert differs(whole, canvas(page)) > 0.2
    assert readout(page, 620, 300) == under != readout(page, 700, 400)
    drag(page, (620, 300), (700, 400))
    assert readout(page, 700, 400) == under
    page.mouse.dblclick(700, 400)
    assert differs(whole, canvas(page)) == 0


def test_the_overlays(page):
    depth = canvas(page)
    page.check("[value=confidence]")
    assert differs(depth, canvas(page)) > 0.4
    page.check("[value=alignment]")
    red, green, blue = np.moveaxis(canvas(page), 2, 0)
    assert ((red > 240) & (green < 60) & (blue < 60)).sum() > 500
    assert ((red > 240) & (green > 240) & (blue < 30)).sum() > 500
    assert page.get_by_text("Alignment: corrected by").is_visible()


def test_the_cloud_is_drawn_and_orbits(page):
    page.check("[value=cloud]")
    first = canvas(page)
    assert 0.1 < first.any(2).mean() < 0.95
    drag(page, (700, 300), (850, 340))
    assert differs(first, canvas(page)) > 0.1


def test_a_files_name_shows_as_text(cli, visit, scene, tmp_path):
    photo, depth = tmp_path / f"{HOSTILE}.png", tmp_path / "{{ 7 * 7 }}.npy"
    Image.fromarray(scene.photo).save(photo)
    np.save(depth, scene.truth[::8, ::8])
    cli("upsample", photo, depth, "-o", tmp_path / "result.html")
    page = visit(tmp_path / "result.html")
    assert page.locator("h1").inner_text() == page.title() == f"{photo.name}, {depth.name}"


def test_the_report(cli, visit, scene, tmp_path):
    for folder in "rgb", "depth":
        (tmp_path / "set" / folder).mkdir(parents=True)
    for name, part in (HOSTILE, np.s_[:128, :160]), ("plain", np.s_[128:256, 160:320]):
        Image.fromarray(scene.photo[part]).save(tmp_path / "set" / "rgb" / f"{name}.png")
        np.save(tmp_path / "set" / "depth" / f"{name}.npy", scene.truth[part])
    models = "--model", "bicubic", "--model", "lift-bicubic-x8"
    printed = cli("evaluate", tmp_path / "set", *models, "--report", tmp_path / "report")
    page = visit(tmp_path / "report" / "report.html")

    means, images = (table.locator("td").all_inner_texts() for table in page.locator("table").all())
    assert len(means) == 10 and all(cell in printed for cell in means)
    assert {HOSTILE, "plain"} < set(images)
    assert HOSTILE in page.locator("h3").all_inner_texts()
    assert (
        page.locator("figure img").evaluate_all("all => all.map(i => i.naturalWidth)") == [640] * 8
    )
    # Weights for x8 cannot run at x32.
    assert [plot.locator("circle").count() for plot in page.locator("svg").all()] == [7, 10, 6]


def test_the_page_of_a_noisy_phone_frame_is_under_ten_megabytes(lift, scene, tmp_path):
    noise = np.random.default_rng(0).normal
    photo = resize_smoothly(scene.photo, (1920, 1440)) + noise(0, 5, (1440, 1920, 3))
    depth = resize_smoothly(scene.truth, (256, 192)) * noise(1, 0.01, (192, 256))
    lift(photo, depth, align="off").save(tmp_path / "result.html")
    assert (tmp_path / "result.html").stat().st_size < 10e6


def test_the_preview_is_what_a_notebook_shows(result, tmp_path):
    result.save(tmp_path / "preview.png", "preview")
    saved = np.asarray(Image.open(tmp_path / "preview.png"))
    assert np.array_equal(saved, Image.open(io.BytesIO(result._repr_png_())))
    assert 0.01 < differs(saved[28:748, :960].astype(int), saved[28:748, -960:]) < 0.6
    with pytest.raises(depthlift.DepthliftError, match="suffix"):
        result.save(tmp_path / "preview.npy", "preview")
