"""Headless Chromium. Import `browser` and `page` into a test module to use them."""

import os
import shutil
from contextlib import contextmanager

import pytest

# Chromium otherwise calls Google's hosts at every start.
OFFLINE = [
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

# A camera that films a test card, and WebGL with no GPU.
STAND_INS = [
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
    "--enable-unsafe-swiftshader",
    "--disable-accelerated-2d-canvas",  # a software GPU is the slower way to draw it
]


@contextmanager
def chromium(*options):
    from playwright.sync_api import sync_playwright

    root = hasattr(os, "geteuid") and os.geteuid() == 0  # the sandbox refuses to start as root
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=[*OFFLINE, *STAND_INS, *options],
            chromium_sandbox=not root,
        ) as launched,
    ):
        yield launched


@pytest.fixture(scope="module")  # while Playwright runs, its event loop blocks `asyncio.run`
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        context.set_default_timeout(120_000)  # ms; a busy machine is slow, not wrong
        yield context.new_page()
