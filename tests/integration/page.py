"""Drives the HTML page in Chromium. Usage: page.py FOLDER, which holds the pages that page.rs writes."""

import re
import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

FOLDER = Path(sys.argv[1]).resolve()


def visit(page, name, view=""):
    page.goto("about:blank")
    page.goto((FOLDER / f"{name}.html").as_uri() + view)
    return page.locator("#rows > li")


def matching(page):
    return int(page.locator("#status").inner_text().split()[0].replace(",", ""))


def category(page, name):
    return page.locator(f"[data-category={name}]")


def module(page, name):
    return page.locator(f"[data-module='pulumi_gcp.{name}']")


def is_below_the_bar(page, element):
    bar = page.locator("#filters").bounding_box()
    return element.bounding_box()["y"] >= bar["y"] + bar["height"]


def every_row_is_there_to_find_and_to_print(page):
    rows = visit(page, "oci")
    assert matching(page) > 1000
    expect(rows).to_have_count(matching(page))
    last = rows.last.locator("div").nth(1).text_content().strip()[:30]
    assert page.evaluate("text => find(text)", last), last
    print_at_once = "search.dispatchEvent(new Event('input')); dispatchEvent(new Event('beforeprint'));"
    assert page.evaluate(print_at_once + "document.querySelectorAll('#rows > li').length") == matching(page)
    assert page.locator("#rows del").count() > 0 and page.locator("#rows ins").count() > 0


def the_keyboard_is_enough(page):
    rows, keys = visit(page, "oci"), page.keyboard
    keys.press("/")
    keys.type("purge_trigger")
    expect(rows.first).to_contain_text("purge_trigger")
    assert rows.count() < 5
    keys.press("Tab")
    keys.press("Enter")
    expect(page.locator("#search")).to_have_value("")
    category(page, "breaking").press("Enter")
    assert 0 < rows.count() == rows.filter(has_text="Breaking changes").count()


def the_focus_stays_in_sight_and_filtering_returns_to_the_top(page):
    rows = visit(page, "oci")
    rows.nth(60).locator("a").first.focus()
    for _ in range(30):
        page.keyboard.press("Shift+Tab")
        assert is_below_the_bar(page, page.locator(":focus"))
    assert page.evaluate("scrollY") > 0
    category(page, "docs").click()
    assert page.evaluate("scrollY") == 0


def it_follows_the_theme_and_fits_a_phone(page):
    visit(page, "gcp7")
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        page.screenshot(path=FOLDER / f"{scheme}.png")
    assert len(backgrounds) == 2
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def an_entry_is_under_each_of_its_modules(page):
    rows = visit(page, "gcp7")
    module(page, "storage").click()
    category(page, "typing").click()
    expect(rows.filter(has_text="storage.Bucket").first).to_be_visible()


def filters_combine_and_counts_follow(page):
    visit(page, "gcp9")
    module(page, "container").click()
    expect(category(page, "breaking")).to_have_text("Breaking changes 0")
    category(page, "breaking").click()
    assert matching(page) == 0
    expect(module(page, "container")).to_have_attribute("aria-pressed", "true")
    expected = int(module(page, "compute").locator(".count").inner_text())
    module(page, "compute").click()
    assert matching(page) == expected > 0
    expect(page.locator("#chart [aria-pressed=true]")).to_have_count(2)


def views_and_entries_have_links_and_back_restores_them(page):
    rows = visit(page, "gcp9")
    category(page, "breaking").click()
    breaks, address = matching(page), page.url
    page.locator("#search").fill("apigee")
    assert matching(page) < breaks
    page.go_back()
    expect(page.locator("#search")).to_have_value("")
    expect(rows).to_have_count(breaks)
    link, text = rows.last.locator("a").first.get_attribute("href"), rows.last.text_content()
    page.go_back()
    expect(category(page, "breaking")).to_have_attribute("aria-pressed", "false")
    expect(visit(page, "gcp9", address[address.index("#") :])).to_have_count(breaks)
    visit(page, "gcp9", link)
    expect(page.locator(".linked")).to_be_in_viewport()
    assert page.locator(".linked").text_content() == text and is_below_the_bar(page, page.locator(".linked"))


def a_history_has_versions_evidence_and_a_whole_search(page):
    rows = visit(page, "history")
    page.locator("#version").select_option("2.0.0")
    assert 0 < rows.count() == rows.filter(has_text="2.0.0 ·").count()
    removal = rows.filter(has_text="parameter-removed")
    expect(removal.locator("dd")).to_have_text(["(url: str, retries: int = 3)", "(url: str)"])
    expect(removal.locator(".place")).to_have_text("pkg/__init__.py:1")
    expect(removal.get_by_role("link", name="#12")).to_have_attribute("href", re.compile("/pull/12$"))
    page.locator("#version").select_option("")
    for words in ("pkg.extra.name_99", "<prefix>/name"):
        page.locator("#search").fill(words)
        expect(rows).to_have_count(1)


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    for scenario in (
        every_row_is_there_to_find_and_to_print,
        the_keyboard_is_enough,
        the_focus_stays_in_sight_and_filtering_returns_to_the_top,
        it_follows_the_theme_and_fits_a_phone,
        an_entry_is_under_each_of_its_modules,
        filters_combine_and_counts_follow,
        views_and_entries_have_links_and_back_restores_them,
        a_history_has_versions_evidence_and_a_whole_search,
    ):
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        problems = []
        page.on("pageerror", problems.append)
        page.on("request", lambda request, found=problems: request.url.startswith("file:") or found.append(request.url))
        scenario(page)
        assert not problems, (scenario.__name__, problems)
