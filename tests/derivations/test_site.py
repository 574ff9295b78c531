"""`logitproof study`, and the pages that it builds as a real browser shows them."""

import re
import shutil

import pytest

from logitproof.derivations import FOLDER, PAGES, proofs
from logitproof.derivations.site import _pages, build

NAMES = [_pages.file_name(page) for page in PAGES]
each_page = pytest.mark.parametrize("name", NAMES)
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build(tmp_path_factory.mktemp("site")).parent


@pytest.fixture
def quick(monkeypatch):
    """For tests of where the files go, which need not draw them."""
    monkeypatch.setattr(_pages, "render", lambda page: f"<title>{page.name}</title>\n")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture(scope="module")
def phone(browser):
    return browser.new_page(viewport={"width": 375, "height": 700})


@pytest.fixture
def visit(phone, site):
    """Open a page at 375 px. It may write nothing to the console, and fetch nothing but pages."""
    complaints = []
    listeners = {
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(error.message),
        "request": lambda r: r.url.startswith(site.as_uri()) or complaints.append(r.url),
    }
    for event, listener in listeners.items():
        phone.on(event, listener)
    yield lambda name: phone.goto((site / name).as_uri()) and phone
    for event, listener in listeners.items():
        phone.remove_listener(event, listener)
    assert complaints == []


@pytest.mark.usefixtures("quick")
def test_it_says_what_to_open_and_can_be_run_again(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        status, out, _ = cli("study")
        assert (status, out.splitlines()[-1]) == (
            0,
            f"{tmp_path.as_uri()}/logitproof-study/index.html",
        )
    assert sorted(path.name for path in (tmp_path / "logitproof-study").iterdir()) == sorted(NAMES)


@pytest.mark.usefixtures("quick")
@pytest.mark.parametrize("ours_first", [False, True], ids=["own file", "edited page"])
def test_it_will_not_overwrite_a_users_work(cli, tmp_path, ours_first):
    if ours_first:
        cli("study", "--out", tmp_path)
    page = tmp_path / "glossary.html"
    page.write_bytes(b"my notes" + (page.read_bytes() if ours_first else b""))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, _, err = cli("study", "--out", tmp_path)
    assert status == 2
    assert "glossary.html" in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.usefixtures("quick")
def test_other_files_are_left_alone(cli, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    assert cli("study", "--out", tmp_path)[0] == 0
    status, _, err = cli("study", "--out", notes)
    assert (status, notes.read_text()) == (2, "mine")
    assert "is a file" in err


def test_a_wrong_step_gets_no_page(monkeypatch):
    wrong = next(proofs.prove(["```math\nu = u + 1\n```"]))
    monkeypatch.setattr(proofs, "chapters", lambda: {PAGES[1].name: wrong})
    with pytest.raises(ValueError, match="does not hold"):
        _pages.render(PAGES[1])


@pytest.mark.parametrize(("page", "name"), [*zip(PAGES, NAMES, strict=True)], ids=NAMES)
def test_the_page_is_complete(site, page, name):
    html = (site / name).read_text(encoding="utf-8")
    lines = [line for display in proofs.chapters().get(page.name, []) for line in display.lines]
    assert html.count('class="mark proven"') == sum(bool(line.steps) for line in lines)
    assert not re.search(r"\\[a-zA-Z]{2}|\$`|\*\*\w", html.partition("<main>")[2]), (
        "raw markup shows"
    )
    for target in re.findall(r'(?:href|src)="(?!data:,)(.*?)"', html):
        assert target in NAMES or f'id="{target.removeprefix("#")}"' in html


def test_the_committed_figures_have_the_labels_of_those_drawn_now(site):
    """Not their coordinates, which vary with matplotlib and, in the noise, with the processor."""

    def labels(paths):
        texts = (path.read_text(encoding="utf-8") for path in paths)
        return {label for text in texts for label in re.findall(r">([^<]*[a-z][^<]*)</text>", text)}

    assert labels((FOLDER / "figures").iterdir()) <= labels(site.iterdir())


@each_page
def test_nothing_overflows_a_phone(visit, name):
    page = visit(name)
    page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    # Equations and tables scroll by themselves, which a wide font may need, but only a little.
    widths = page.eval_on_selector_all(".lines, .table", "all => all.map(box => box.scrollWidth)")
    assert max(widths) < 1.2 * 375


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("04-convexity.html", "the true minimum", "the false minimum"),
        ("05-descent.html", "rose on 0 of", r"rose on [1-9]\d* of"),
    ],
)
def test_the_slider_changes_the_picture_and_its_caption(visit, name, low, high):
    slider = visit(name).locator(".slider")
    pictures = set()
    for key, expected in ("Home", low), ("End", high):
        for control in slider.locator("input").all()[1:]:
            control.fill("4")
        slider.locator("input").first.press(key)
        assert re.search(expected, slider.locator(".outcome").inner_text())
        frames = slider.locator("svg [data-frame]:visible")
        assert frames.count() == 2
        pictures.add(frames.first.inner_html())
    assert len(pictures) == 2


def test_light_and_dark_follow_the_system_and_then_the_button(visit):
    def paper(page):
        return page.evaluate(
            """[getComputedStyle(document.body).backgroundColor,
                getComputedStyle(document.querySelector("svg path")).fill]"""
        )

    page = visit("index.html")
    assert paper(page) == ["rgb(255, 255, 255)"] * 2
    page.emulate_media(color_scheme="dark")
    assert paper(page) == ["rgb(13, 17, 23)"] * 2
    page.click("#theme")
    assert paper(visit("01-classifier.html")) == ["rgb(255, 255, 255)"] * 2


def test_the_menu_and_the_footer_lead_through_the_chapters(visit):
    page = visit("index.html")
    page.click("#menu")
    page.click("nav >> text=2. From likelihood")
    page.click("footer [rel=next]")
    assert page.inner_text("h1") == "3. The chain rule"
