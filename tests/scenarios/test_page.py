"""The HTML page, in Chromium."""
import json
import shutil

import pytest

from support import documents
from support.archives import npm_tarball, save
from support.browser import Browser
from support.cli import assay, report

ROWS = "section:has(h2:text-is('Files')) tbody tr"
OVERFLOWS = "document.documentElement.scrollWidth > document.documentElement.clientWidth"


@pytest.fixture(scope="module")
def chromium():
    with Browser() as started:
        yield started


@pytest.fixture
def browser(chromium):
    yield chromium
    assert chromium.incidents() == []


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """A page for each kind of document; `plain` is an ordinary package and `bwrap` a sandbox."""
    folder = tmp_path_factory.mktemp("pages")
    files = {f"lib/file-{number:03}.js": "x" * number for number in range(100)}
    files["docs/big guide.txt"] = "x" * 9000
    files["index.d.ts"] = "export function openDoor(key: string): void;"
    files["other.d.ts"] = "export const shut: 1;"
    exports = {".": "./index.js", **{f"./entry{number}": "./other.js" for number in range(5)}}
    made = documents.make(folder)
    made["plain"] = report(save(folder, "plain.tgz", npm_tarball(files, exports=exports))).json
    made["bwrap"] = report(shutil.which("bwrap")).json
    made["poisoned"] = documents.poisoned(made["report"])
    return {kind: save(folder, f"{kind}.html", documents.render(document, "html").bytes)
            for kind, document in made.items()}


@pytest.mark.parametrize("kind", [*documents.FORMATS, "poisoned"])
def test_page_is_quiet_and_fits_a_phone(browser, pages, kind):
    browser.open(pages[kind], width=360)
    assert browser.visible("h1") and not browser.evaluate(OVERFLOWS)
    assert not documents.active_characters(browser.textContent("main"))


def test_policy_stops_what_escaping_might_miss(chromium, pages, tmp_path):
    injected = "<h1><script>document.title = 'ran'</script>"
    chromium.open(save(tmp_path, "a.html", pages["plain"].read_text().replace("<h1>", injected)))
    assert chromium.title() != "ran" and "Content Security Policy" in chromium.incidents()[0]


def test_search_by_keyboard(browser, pages):
    browser.open(pages["plain"])
    assert len(browser.visible(ROWS)) == 30
    browser.key("/")
    browser.type(":focus", "LIB/ -099")
    assert [row.split()[-1] for row in browser.visible(ROWS)] == ["lib/file-099.js"]
    assert browser.visible("#matches") == ["1 match"] and browser.visible("h2") == ["Files"]
    browser.fill("#search", "opendoor")
    assert ["key: string" in row for row in browser.visible("section tbody tr")] == [True]
    browser.fill("#search", "no such thing")
    assert browser.visible("#matches") == ["0 matches"] and not browser.visible("section")
    browser.key("Escape")
    browser.press("button.more", "Enter")
    assert len(browser.visible(ROWS)) == 104 and not browser.visible("button.more")


def test_search_opens_closed_parts(browser, pages):
    browser.open(pages["plain"])
    assert len(browser.visible("details.part")) == 6 and not browser.visible("details.part tr")
    browser.fill("#search", "entry3 shut")
    assert len(browser.visible("details.part")) == 1
    assert len(browser.visible("details.part tbody tr")) == 1


def test_size_map(browser, pages):
    browser.open(pages["plain"])
    areas = browser.evaluate("""[...document.querySelectorAll('.map svg')].map((tile) => [
        tile.dataset.path, parseFloat(tile.getAttribute('width')) *
                           parseFloat(tile.getAttribute('height')) / 1e4])""")
    assert sum(area for _, area in areas) == pytest.approx(1, abs=0.01)
    assert dict(areas)["docs/big guide.txt"] == pytest.approx(9000 / 14230, abs=0.01)
    browser.click(".map svg[data-path^=docs] rect")
    assert len(browser.visible(ROWS)) == 1


def test_without_scripts(browser, pages):
    browser.open(pages["plain"], javaScriptEnabled=False)
    assert len(browser.visible(ROWS)) == 104 and browser.visible(".map")
    assert browser.visible(".hosts label") and not browser.visible("button, #search")


def test_dark_and_print(browser, tmp_path):
    def lightness():
        colour = browser.evaluate("getComputedStyle(document.querySelector('h1')).color")
        return int(colour[4:].split(",")[0])

    files = {f"{number}": ("a", 0o4755) for number in range(50)}
    page = assay(save(tmp_path, "a.tgz", npm_tarball(files)), "--format", "html").bytes
    browser.open(save(tmp_path, "a.html", page), colorScheme="dark")
    assert lightness() > 200
    browser.emulateMedia({"media": "print"})
    browser.evaluate("window.dispatchEvent(new Event('beforeprint'))")
    assert lightness() < 50 and not browser.visible("nav")
    assert len(browser.visible("tr:has-text('archive.setuid')")) == 50
    assert browser.visible("button.more") == ["30 of 51 rows. Show all"]


def test_receipt_has_both_sides_above_the_matrix(browser, pages):
    browser.open(pages["receipt"])
    boxes = dict(browser.evaluate("""[...document.querySelectorAll('section')].map(
        (each) => [each.firstChild.textContent, each.getBoundingClientRect().toJSON()])"""))
    asked, seen = boxes["Requested policy"], boxes["Observed containment"]
    assert asked["top"] == seen["top"] and asked["right"] < seen["left"]
    assert seen["bottom"] < boxes["Denial matrix"]["top"]


@pytest.mark.parametrize("host", ["linux", "macos", "windows"])
def test_builder_drafts_the_card_that_the_command_does(browser, pages, tmp_path, host):
    browser.open(pages["bwrap"])
    browser.check(f"input[value={host}]")
    assert "has probed nothing" in browser.innerText(".notice")
    assert json.loads(browser.textContent("#card")) == report(
        "card", shutil.which("bwrap"), "--host", host).json
    assert ("only Linux" in browser.innerText("#caution")) == (host != "linux")

    browser.click("#builder summary")
    browser.selectOption("select[name='network.loopback']", "allow")
    policy = save(tmp_path, "policy.json", '{"network": {"loopback": "allow"}}')
    assert json.loads(browser.textContent("#card")) == report(
        "card", shutil.which("bwrap"), "--host", host, "--policy", policy).json


def test_card_from_the_page_runs_in_a_trial(browser, pages, tmp_path):
    browser.open(pages["bwrap"], permissions=["clipboard-read", "clipboard-write"])
    total = len(browser.visible("input[name=test]"))
    assert browser.visible(".route b") == ["Select host", "Probe backend", "Run denials",
                                           "Close receipt"]
    assert browser.innerText("#route-backend") == "bubblewrap, not probed"
    assert browser.innerText("#route-tests") == f"{total} of {total} selected"
    browser.click("#none")
    assert "forbids nothing" in browser.innerText("#caution")
    browser.press("input[value='net.tcp']", "Space")
    browser.check("input[value='fs.symlink']")
    assert browser.innerText("#route-tests") == f"2 of {total} selected"

    browser.download("#download", tmp_path)
    copied = {}
    for what in "card", "command":
        browser.click(f"#copy-{what}")
        browser.waitForSelector(f"#copied:has-text('{what} is copied')")
        copied[what] = browser.evaluate("navigator.clipboard.readText()")
    assert copied["card"] == (tmp_path / "card.json").read_text()
    program, *args = copied["command"].split()
    assay(*args, program=program, cwd=tmp_path, status=0)
    receipt = json.loads((tmp_path / "receipt.json").read_text())
    assert receipt["verdict"] == "contained" and "leaves out" in receipt["reason"]
    assert {test["id"] for test in receipt["tests"] if test["outcome"] == "blocked"} == {
        "net.tcp", "fs.symlink"}


def test_edited_report_cannot_reach_the_shell(browser, pages):
    browser.open(pages["poisoned"])
    assert browser.innerText("#command") == (
        "assay-trial card.json --allow-execution SHA256 -o receipt.json")
