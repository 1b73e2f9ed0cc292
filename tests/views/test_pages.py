"""Both pages in real Chromium. Any console error or network request fails the test."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import compare
from compare.mechanics import MECHANICS
from compare.views.pages import talk
from compare.views.terminal import table
from tests.support import ROOT, cli, scenario, write

pytestmark = pytest.mark.slow

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
SIZES = [(1280, 720), (1024, 768)]
# The pages redraw when their address changes, and Chromium may put that off for a frame.
# Here the redraw is always late, which shows up a test that does not wait for it.
LATE_REDRAW = """addEventListener("hashchange", (event) => {
  if (!event.isTrusted) return;
  event.stopImmediatePropagation();
  setTimeout(() => dispatchEvent(new Event("hashchange")), 50);
})"""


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
    page.add_init_script(LATE_REDRAW)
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


def open_dialog(page):
    """Matches the dialog only while it is open. A closed one keeps its last text."""
    return page.get_by_role("dialog")


def close_dialog(page):
    """Presses Escape, and waits until the page has left the request's address."""
    page.keyboard.press("Escape")
    page.wait_for_function("() => !location.hash.includes('raw')")
    expect(open_dialog(page)).to_have_count(0)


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
    expect(open_dialog(page)).to_contain_text("This session is being continued")
    close_dialog(page)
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
    expect(open_dialog(page)).to_contain_text("def unless_full")


def test_every_scenario_draws(show, stored):
    page = show("report", stored)
    for name in stored.scenarios:
        page.evaluate(f"location.hash = 'scenario={name}&left=sdk&right=handrolled'")
        expect(page.locator("#detail h1")).to_have_text(name)
        expect(page.locator(".event.end")).to_have_count(2)


def press(page, key):
    at = page.evaluate("document.body.dataset.slide")
    page.keyboard.press(key)
    page.wait_for_function("at => document.body.dataset.slide !== at", arg=at)


def walk(page):
    """Yields at each slide of a scenario, using only the right arrow."""
    while True:
        press(page, "ArrowRight")
        if page.locator("#closing").is_visible():
            return
        if page.locator(".lane:visible").count():
            yield page.inner_text("#name"), page.inner_text("#caption")


CLIPPED = """() => [...document.querySelectorAll('.window, .fits, body')]
  .filter(e => e.scrollHeight > e.clientHeight + 1 || e.scrollWidth > e.clientWidth + 1)
  .map(e => e.textContent.slice(0, 80)).concat([...document.querySelectorAll('.lit[hidden]')].map(e => e.textContent))"""


@pytest.mark.parametrize("size", SIZES)
def test_the_talk_steps_through_the_story_with_nothing_clipped(show, stored, size):
    page, seen = show("talk", stored, size=size), []
    assert page.evaluate(CLIPPED) == []
    for name, caption in walk(page):
        seen.append(name)
        assert page.evaluate(CLIPPED) == [], caption
        assert caption.endswith(".") and caption[0].isupper()
        if "overload. By hand" in caption:
            expect(page.locator(".listing")).to_contain_text("max_retries=10")
            totals = [
                f"{stored.trial('overload', a).tokens.total:,}" for a in ("handrolled", "sdk")
            ]
            expect(page.locator(".counter b")).to_have_text(totals)
    assert tuple(dict.fromkeys(seen)) == talk.STORY and page.evaluate(CLIPPED) == []
    expect(page.locator("#closing")).to_contain_text("Of 33 mechanics")


def test_every_upgrade_fits_its_slide_whole_and_so_does_a_long_opening(show, stored):
    page, shown = show("talk", stored, *MECHANICS), set()
    assert page.evaluate(CLIPPED) == []
    parts = page.evaluate("JSON.parse(document.getElementById('data').textContent).parts")
    for scene, part in enumerate(parts):
        for number, step in enumerate(part.get("steps", [[]])[0], 1):
            if "verdict" in step and not shown.issuperset(step["code"]):
                shown.update(step["code"])
                page.evaluate(f"location.hash = 'scene={scene}&step={number}'")
                expect(page.locator("#caption")).to_have_text(step["caption"])
                assert (
                    page.evaluate(CLIPPED) == [] and not page.locator("[data-line][hidden]").count()
                )
    files = [file for code in stored.setup.code.values() for file in code.upgrades.values()]
    # No bundled agent meets a pause, so no slide has a verdict on one.
    assert shown == {file.path for file in files if set(file.mechanics) - {"paused_turn"}}


def test_the_talk_keeps_its_place_and_back_undoes_a_move(show, stored):
    page = show("talk", stored)
    for key in ("ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight"):
        press(page, key)
    place = page.inner_text("#position")
    press(page, "ArrowDown")
    press(page, "ArrowUp")
    expect(page.locator("#position")).to_have_text(place)
    page.go_back()
    expect(page.locator("#name")).to_have_text("unknown_tool")


def test_a_speakers_own_title_slides_and_notes(show, stored):
    page = show("talk", stored, "--slides", ROOT / "docs/examples/slides.yaml")
    expect(page.locator("h1")).to_have_text("Do we need the SDK?")
    with page.expect_popup() as opened:
        page.keyboard.press("n")
    press(page, "ArrowDown")
    expect(page.locator(".listing").last).to_contain_text("ClaudeAgentOptions(")
    press(page, "ArrowDown")
    expect(page.locator("#own")).to_contain_text("It fell over twice")
    press(page, "ArrowDown")
    expect(opened.value.locator("body")).to_contain_text("This is what happened to us")
    wrong = write("wrong.yaml", "slides: [{scenario: overlod}]")
    assert (
        "Did you mean 'overload'"
        in cli("talk", "--run", stored.folder, "--slides", wrong, status=2).stderr
    )


def test_the_reports_history_and_focus_behave(show, stored):
    page = show("report", stored)
    page.locator("#scenarios a", has_text="parallel_calls").first.click()
    for _ in range(2):
        page.locator(".event a").last.click()
        expect(open_dialog(page)).to_contain_text("New messages")
        close_dialog(page)
    page.click("#request-diff summary")
    expect(page.locator("#request-diff .added").first).to_be_visible()
    expect(page.locator("#bill")).to_contain_text("overhead on each request")
    page.focus("#right")
    for agent in stored.agents[2:4]:
        page.keyboard.press("ArrowDown")
        expect(page.locator(".row.head")).to_contain_text(agent)
    page.go_back()
    expect(page.locator("#overview")).to_be_visible()


def test_the_report_on_a_phone_with_awkward_text(show):
    files = {"notes.md": {"text": "שלום 漢字 cost 4200 ", "times": 100_000}}
    about, limits = "See https://example.com/" + "x" * 200, {"context_window": 10**7}
    run = compare.run(scenario(about=about, files=files, limits=limits), "handrolled")
    page = show("report", run, size=(390, 800))
    too_wide = "() => document.documentElement.scrollWidth > innerWidth"
    assert not page.evaluate(too_wide)
    assert page.locator("#scenarios tbody th").bounding_box()["width"] < 250
    page.locator("#scenarios a").first.click()
    page.locator(".event a").last.click()
    page.click("text=Raw JSON")
    page.locator("dialog details .more").first.click()
    assert len(page.inner_text("dialog")) < 100_000 and not page.evaluate(too_wide)
    assert (
        page.evaluate("getComputedStyle(document.querySelector('pre')).unicodeBidi") == "plaintext"
    )


def test_text_stays_text_in_both_pages(show, nasty):
    page = show("report", nasty)
    page.locator("#scenarios a").first.click()
    expect(page.locator(".trace")).to_contain_text("<script>window.hacked=1</script>")
    page.locator(".event a").last.click()
    expect(open_dialog(page)).to_contain_text("<img src=x")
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
