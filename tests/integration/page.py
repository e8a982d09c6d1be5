"""Drives the page for pulumi-oci 1.37.0 by keyboard. Usage: page.py PAGE SCREENSHOT_FOLDER"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))
    page.goto(Path(sys.argv[1]).resolve().as_uri())
    rows, keys = page.locator("#rows > li"), page.keyboard

    expect(rows).to_have_count(150)
    expect(rows.first).to_contain_text("Breaking changes")
    assert page.locator("#chart button").count() > 20
    assert page.locator("#rows del").count() > 0 and page.locator("#rows ins").count() > 0
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        page.screenshot(path=Path(sys.argv[2], f"{scheme}.png"))
    assert len(backgrounds) == 2

    keys.press("/")
    keys.type("purge_trigger")
    expect(rows.first).to_contain_text("purge_trigger")
    assert rows.count() < 5
    keys.press("Control+A")
    keys.press("Backspace")
    keys.press("Tab")
    keys.press("Enter")
    expect(page.locator("[data-category=breaking]")).to_have_attribute("aria-pressed", "true")
    assert 0 < rows.count() == rows.filter(has_text="Breaking changes").count()
    keys.press("Space")

    page.locator("#chart button").nth(3).press("Enter")
    module = page.locator("#chart [aria-pressed=true] .name").inner_text()
    assert rows.count() == rows.filter(has_text=f"{module}.").count()
    keys.press("Enter")
    page.locator("#more").press("Enter")
    expect(rows).to_have_count(300)

    page.set_viewport_size({"width": 390, "height": 800})
    page.evaluate("scrollTo(0, 0)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.screenshot(path=Path(sys.argv[2], "narrow.png"))
    assert not problems, problems
