"""Both pages in real Chromium. Any console error or network request fails the test."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import compare
from compare.views.pages import talk
from compare.views.terminal import table
from tests.support import ROOT, cli

pytestmark = pytest.mark.slow

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
SIZES = [(1280, 720), (1920, 1080)]


@pytest.fixture(scope="module")
def browser():
    program = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not program and not os.getenv("CI"):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def show(browser):
    page, trouble = browser.new_page(reduced_motion="reduce"), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on(
        "request", lambda request: request.url.startswith("file:") or trouble.append(request.url)
    )

    def opened(kind, run, *words, size=SIZES[0]):
        cli(kind, *words, "--run", run.folder)
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.goto(Path(f"{kind}.html").resolve().as_uri())
        return page

    yield opened
    page.close()
    assert not trouble


def test_a_verdict_leads_to_its_evidence_and_the_raw_request(show, stored):
    page = show("report", stored)
    assert Path("report.html").stat().st_size < 3_000_000
    expect(page.locator("h1")).to_have_text("Hand-roll or SDK?")
    expect(page.locator(".mode")).to_contain_text("Scripted run")
    page.locator(".matrix tr", has_text="context_overflow").locator("a.verdict").nth(1).click()
    for _ in range(2):  # The URL alone brings the view back.
        expect(page.locator(".cited")).to_contain_text("sdk ✓ context_overflow: handled")
        expect(page.locator(".evidence").first).to_be_in_viewport()
        page.reload()
    heights = page.locator("svg rect").evaluate_all("marks => marks.map(m => +m.getAttribute('y'))")
    assert len(heights) == 8 and heights[-1] > min(heights) + 50  # Compaction is a visible drop.
    page.locator(".evidence a", has_text="request 8").first.click()
    expect(page.locator("dialog")).to_contain_text("This session is being continued")
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()
    page.select_option("#right", "handrolled+all")
    expect(page.locator(".row.head")).to_have_text("handrolledhandrolled+all")


def test_the_filter_the_theme_and_the_upgrades(show, stored):
    page = show("report", stored)
    shown = page.locator("#scenarios tbody:visible")
    light = page.evaluate("getComputedStyle(document.body).color")
    page.check("#only")
    expect(page.locator("#only")).to_be_in_viewport()
    page.click("#theme")
    page.reload()
    expect(shown.filter(has_text="overload_once")).to_have_count(0)
    expect(shown.filter(has_text="multi_turn")).to_have_count(1)
    assert page.evaluate("getComputedStyle(document.body).color") != light
    page.click("text=+compact")
    expect(page.locator("dialog")).to_contain_text("def compact")


def test_every_scenario_draws(show, stored):
    page = show("report", stored)
    for name in stored.scenarios:
        page.evaluate(f"location.hash = 'scenario={name}&left=sdk&right=handrolled'")
        expect(page.locator("#detail h1")).to_have_text(name)
        expect(page.locator(".event.end")).to_have_count(2)


def walk(page):
    """Yields at each slide of a scenario, using only the right arrow."""
    while True:
        at = page.evaluate("document.body.dataset.slide")
        page.keyboard.press("ArrowRight")
        expect(page.locator("body")).not_to_have_attribute("data-slide", at)
        if page.locator("#closing").is_visible():
            return
        yield page.inner_text("#name"), page.inner_text("#caption")


CUT_OFF = """() => [...document.querySelectorAll('.lit, .now, .upgrade [data-line], .judged .lane p')].filter(e => {
  const [box, frame] = [e, e.closest('.window')].map(n => n.getBoundingClientRect());
  return box.height && (box.top < frame.top - 1 || box.bottom > frame.bottom + 1);
}).map(e => e.textContent)"""


@pytest.mark.parametrize("size", SIZES)
def test_the_talk_steps_through_the_story_with_nothing_cut_off(show, stored, size):
    page, seen, lit = show("talk", stored, size=size), [], set()
    source = (ROOT / "handrolled/loop.py").read_text().splitlines()
    for name, caption in walk(page):
        seen.append(name)
        assert page.evaluate(CUT_OFF) == []
        for number, text in page.locator(".lit").evaluate_all(
            "ls => ls.map(l => [l.dataset.line, l.textContent])"
        ):
            assert text == source[int(number) - 1]
            lit.add(text.strip())
        if "verdict on overload" in caption:
            expect(page.locator(".listing:visible")).to_contain_text("def send")
            totals = [
                f"{stored.trial('overload', a).tokens.total:,}" for a in ("handrolled", "sdk")
            ]
            expect(page.locator(".counter b")).to_have_text(totals)
    assert tuple(dict.fromkeys(seen)) == talk.STORY
    assert {"reply = self.ask_model()", 'return self.stop("max_turns")'} <= lit
    assert (
        page.evaluate("parseFloat(getComputedStyle(document.querySelector('.code')).fontSize)")
        >= size[1] / 45
    )


def test_every_upgrade_fits_its_slide(show, stored):
    names = [
        "cost_limit",
        "truncated_answer",
        "truncated_call",
        "empty_reply",
        "oversized_result",
        "prompt_caching",
        "multi_turn",
    ]
    page, upgrades = show("talk", stored, *names), 0
    for _, caption in walk(page):
        upgrades += "closes the gap" in caption
        assert page.evaluate(CUT_OFF) == []
    assert upgrades == len(names)


def test_every_moment_has_lines_in_the_loop():
    source = (ROOT / "handrolled/loop.py").read_text()
    assert all(
        len(talk.lines_under(word, source)) > 1
        for words, _ in talk.MOMENTS.values()
        for word in words
    )


def test_text_stays_text_in_both_pages(show, nasty):
    page = show("report", nasty)
    page.locator("#scenarios a").first.click()
    expect(page.locator(".trace")).to_contain_text("<script>window.hacked=1</script>")
    page.locator(".event a").last.click()
    expect(page.locator("dialog")).to_contain_text("<img src=x")
    assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]
    page = show("talk", nasty)
    assert len(list(walk(page))) > 5 and "{{7*7}}" in page.inner_text("#about")
    assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]


@pytest.mark.parametrize(
    "agents",
    [
        "sdk",
        f"handrolled,handrolled+cache+retry,handrolled+all,sdk,sdk-stock,{ROOT}/docs/examples/tutorial.yaml",
    ],
    ids=["one", "six"],
)
def test_every_view_works_with_one_to_six_agents(show, agents):
    cli("run", "unknown_tool", "research_csv", "--agents", agents)
    run = compare.open_run()
    assert max(map(len, table.as_table(run).splitlines())) <= 100
    assert "verdicts" in cli("diff", "research_csv", "--agents", run.agents[-1]).stdout
    page = show("report", run)
    page.locator(".matrix tr", has_text="unknown_tool").locator("a.verdict").last.click()
    expect(page.locator(".cited")).to_contain_text(run.agents[-1])
    page = show("talk", run)
    for _ in run.agents:
        page.keyboard.press("a")
    assert {name for name, _ in walk(page)} == set(run.scenarios)
