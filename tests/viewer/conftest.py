import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    program = shutil.which(request.param) or pytest.skip(f"needs {request.param} on the PATH")
    # The channel lets Playwright drive a Firefox that it did not build.
    options = (
        {"channel": "moz-firefox"} if request.param == "firefox" else {"args": ["--disable-gpu"]}
    )
    with sync_playwright() as playwright:
        yield playwright[request.param].launch(executable_path=program, **options)


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page asks for anything else, complains or alerts."""
    page = browser.new_page(viewport={"width": 1000, "height": 700})
    faults, opened = [], set()
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url in opened or faults.append(request.url[:80]))

    def go(path):
        opened.add(path.as_uri())
        page.goto(path.as_uri())
        return page

    yield go
    page.close()
    assert not faults
