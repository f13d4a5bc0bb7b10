"""The pages, driven in headless browsers."""

import io
import re

import numpy as np
import pytest
from PIL import Image

import depthlift
from depthlift.core.correction import Correction
from depthlift.core.resample import resize_smoothly
from depthlift.evaluation.protocol import drifted
from tests.helpers import QUICK, save
from tests.scan import corner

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
    canvas(page)
    assert float(page.locator("[name=split]").input_value()) == pytest.approx(0.8)


def test_the_readout_gives_the_result_in_metres(page, result):
    for place in (450, 200), (600, 350), (780, 500):
        text = readout(page, *place)
        column, row, metres, percent = re.search(
            r"pixel (\d+), (\d+).*result ([\d.]+) m .assumed.*confidence (\d+)%", text
        ).groups()
        pixel = int(row), int(column)
        assert float(metres) == pytest.approx(result.depth[pixel] / 1000, abs=0.002)
        assert int(percent) == round(100 * result.confidence[pixel])
    assert "input hole · result hole" in readout(page, 260, 300)


def test_zoom_holds_the_pixel_under_the_cursor_and_a_drag_pans(page):
    whole, under = canvas(page), readout(page, 620, 300)
    page.mouse.wheel(0, -600)
    assert differs(whole, canvas(page)) > 0.2
    assert readout(page, 620, 300) == under != readout(page, 700, 400)
    drag(page, (620, 300), (700, 400))
    assert readout(page, 700, 400) == under
    page.dispatch_event("canvas", "dblclick")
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


def test_the_cloud_zooms_to_the_cursor_and_pans_and_never_goes_black(page):
    page.check("[value=cloud]")
    canvas(page)
    under = depth_in(readout(page, 650, 330))
    page.mouse.wheel(0, -4000)
    assert canvas(page).any(2).mean() > 0.5
    assert depth_in(readout(page, 651, 330)) == pytest.approx(under, rel=0.02)
    zoomed = canvas(page)
    page.keyboard.down("Shift")
    drag(page, (900, 300), (950, 300))
    assert differs(zoomed[40:, 830:930], canvas(page)[40:, 880:980]) < 0.02


def depth_in(text):
    return float(re.search(r"([\d.]+) m", text)[1])


def pixel_in(page):
    canvas(page)
    return np.array(
        re.search(r"pixel (\d+), (\d+)", page.locator("output").inner_text()).groups(), int
    )


def test_the_keys_alone_zoom_pan_orbit_and_read(page):
    while page.evaluate("document.activeElement.tagName") != "CANVAS":
        page.keyboard.press("Tab")
    page.keyboard.press("0")
    middle = pixel_in(page)
    assert middle == pytest.approx([192, 144], abs=1)
    page.keyboard.press("ArrowRight")
    step = (pixel_in(page) - middle)[0]
    for key in "++++", ["ArrowRight"]:
        list(map(page.keyboard.press, key))
    assert 0 < (pixel_in(page) - middle)[0] - step < step / 2
    page.check("[value=cloud]")
    page.locator("canvas").focus()
    first = canvas(page)
    page.keyboard.press("ArrowLeft")
    assert differs(first, canvas(page)) > 0.05


def touch(page, *steps):
    """Each step has a place for each finger, from the canvas's corner."""
    for index, fingers in enumerate((*steps, steps[-1])):
        kind = "pointerdown" if index == 0 else "pointermove" if index < len(steps) else "pointerup"
        for finger, (x, y) in enumerate(fingers):
            facts = {"pointerType": "touch", "pointerId": 5 + finger, "clientX": x}
            top = page.locator("canvas").bounding_box()["y"]
            page.dispatch_event("canvas", kind, facts | {"clientY": top + y})


def test_on_a_phone_a_tap_reads_and_a_pinch_zooms(page):
    page.set_viewport_size({"width": 320, "height": 640})
    # Made-up fingers cannot be captured.
    page.evaluate("Element.prototype.setPointerCapture = () => {}; 0")
    canvas(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320

    def tapped(x):
        touch(page, [(x, 160)])
        return pixel_in(page)

    middle, aside = tapped(240), tapped(280)
    touch(page, [(240, 140), (240, 180)], [(240, 120), (240, 200)])
    assert tapped(240) == pytest.approx(middle, abs=1)
    assert tapped(280) == pytest.approx((middle + aside) / 2, abs=1.5)


def test_nothing_jumps_when_the_view_changes(page):
    def boxes(view):
        view.check()
        canvas(page)
        return [page.locator(part).bounding_box() for part in ("canvas", "[name=opacity]")]

    first, *others = map(boxes, page.locator("[name=view]").all())
    assert all(other == first for other in others)


def test_it_tells_what_the_terminal_tells(page, visit, scene, tmp_path):
    for words in "unit was assumed to be mm", "Model: lift", "Calibration: none":
        assert page.get_by_text(words).is_visible()
    dark, depth = 0 * scene.photo, scene.coarse()
    depth[5:7, 5:7] = 0
    result = depthlift.upsample(dark, depth, model="bicubic", align="auto", depth_unit="m")
    result.save(tmp_path / "other.html")
    page = visit(tmp_path / "other.html")
    assert page.locator(".warning").all_inner_texts()[0].startswith("The photo was not used")
    assert page.locator(".warning").count() == 1
    page.check("[value=confidence]")
    canvas(page)
    assert page.get_by_text("rule of thumb").is_visible()
    page.check("[value=filled]")
    assert (canvas(page) @ (1, -1, 1) > 300).sum() > 200


def test_the_readout_sets_moved_input_beside_the_result(page):
    pairs = [
        re.findall(r"([\d.]+) m", readout(page, x, y))
        for x in range(450, 750, 9)
        for y in (250, 400)
    ]
    assert np.mean([abs(float(a) / float(b) - 1) < 0.03 for a, b in filter(None, pairs)]) > 0.9


def test_a_captures_page_steps_through_its_frames_and_shows_its_cameras(cli, visit, tmp_path):
    corner.write_scan(tmp_path / "scan")
    assert "a page of 6 frames" in cli(
        "upsample", tmp_path / "scan", "-o", tmp_path / "s.html", *QUICK
    )
    page = visit(tmp_path / "s.html")
    first = canvas(page)
    page.locator("[name=frame]").fill("5")
    page.get_by_text("frame_00006").wait_for()
    assert differs(first, canvas(page)) > 0.02
    page.check("[value=scan]")
    red, green, blue = np.moveaxis(canvas(page), 2, 0)
    assert (np.abs(red - green) < 9)[red > 30].mean() > 0.8
    assert ((red < 60) & (blue > 180)).sum() > 50 < ((red > 200) & (blue < 60)).sum()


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
    printed = cli("evaluate", tmp_path / "set", *models, "--report", tmp_path / "report.html")
    page = visit(tmp_path / "report.html")

    means, images = (table.locator("td").all_inner_texts() for table in page.locator("table").all())
    assert len(means) == 10 and all(cell in printed for cell in means)
    assert {HOSTILE, "plain"} < set(images)
    assert HOSTILE in page.locator("h3").all_inner_texts()
    assert (
        page.locator("figure img").evaluate_all("all => all.map(i => i.naturalWidth)") == [960] * 8
    )
    # Weights for x8 cannot run at x32.
    assert [plot.locator("circle").count() for plot in page.locator("svg").all()] == [7, 10, 6]
    assert page.get_by_text("The worst cases of lift-bicubic-x8").is_visible()
    assert page.locator("table").first.locator("tr").nth(2).locator(".best").count() >= 3

    picture = page.locator("figure img").first
    small = picture.bounding_box()["width"]
    picture.click()
    assert picture.bounding_box()["width"] > 3 * small
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_a_report_on_real_depth_plots_that_depth(cli, visit, scene, tmp_path):
    planes = {
        "rgb/a.png": scene.photo,
        "depth/a.npy": scene.truth,
        "coarse/a.npy": 1.05 * scene.coarse(),
    }
    for name, plane in planes.items():
        save(tmp_path / "set" / name, plane)
    cli("evaluate", tmp_path / "set", *QUICK, "--report", tmp_path / "folder")
    page = visit(tmp_path / "folder" / "report.html")
    assert page.locator("svg").count() == 1
    assert (
        page.locator("circle title").first.text_content() == page.locator("td").nth(1).inner_text()
    )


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
