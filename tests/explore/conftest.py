import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]


@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    with sync_playwright() as playwright:
        program = next(found, playwright.chromium.executable_path)
        if not Path(program).exists():
            pytest.fail("Install Chromium, or run `.conda/bin/playwright install chromium`.")
        yield playwright.chromium.launch(executable_path=program, args=QUIET)
