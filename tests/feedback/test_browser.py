# ruff: noqa: F811
import pytest

from grader.feedback import class_page, staff_page, staff_path, student_page
from grader.results import Author
from tests.support.browser import PHONE, browser, overflows, serious_faults, tab  # noqa: F401
from tests.support.feedback import HOSTILE, RUBRIC, a_class, everything, graded

pytestmark = pytest.mark.slow

# The lowest contrast between any text and the nearest background behind it, as WCAG defines it.
LOWEST_CONTRAST = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((n) => n / 255)
    .map((n) => n <= 0.04045 ? n / 12.92 : ((n + 0.055) / 1.055) ** 2.4)
    .reduce((sum, n, i) => sum + n * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour.startsWith("rgba") ? behind(element.parentElement) : colour;
  };
  return Math.min(...[...document.querySelectorAll("body :not(svg *, script)")]
    .filter((e) => [...e.childNodes].some((node) => node.nodeType === 3 && node.data.trim()))
    .map((e) => light(getComputedStyle(e).color) / light(behind(e)))
    .map((ratio) => Math.max(ratio, 1 / ratio)));
}"""
PAGES = ["index.html", "feedback/zed.html", "staff/zed.html"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    words = HOSTILE + "w" * 200
    grades = [*a_class(), graded(everything(words), Author("zed", "Zed" + words))]
    pages = {"index.html": class_page(RUBRIC, grades, "fr")}
    for grade in grades:
        pages[grade.page] = student_page(RUBRIC, grade, "fr")
        pages[staff_path(grade)] = staff_page(RUBRIC, grade, "fr")
    for name, page in pages.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(page, "utf-8")
    return folder.as_uri()


def names(tab):
    return [name[:3] for name in tab.locator(".roll tbody tr:visible th a").all_inner_texts()]


@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_a_phone_asks_for_nothing_and_has_contrast(tab, site, name):
    tab.set_viewport_size(PHONE)
    tab.goto(f"{site}/{name}")
    tab.evaluate("document.querySelectorAll('details').forEach((d) => d.open = true)")
    assert not overflows(tab)
    assert tab.requests == [f"{site}/{name}"]
    assert tab.errors == []
    for scheme in ("light", "dark"):
        tab.emulate_media(color_scheme=scheme)
        assert tab.evaluate(LOWEST_CONTRAST) >= 4.5


@pytest.mark.parametrize("name", [*PAGES, "feedback/chl.html", "staff/bob.html"])
def test_a_page_is_accessible(tab, site, name):
    tab.goto(f"{site}/{name}")
    assert not serious_faults(tab)


def test_the_table_sorts_by_number_with_the_ungraded_last(tab, site):
    tab.goto(f"{site}/index.html")
    grade = tab.get_by_role("button", name="Note / 20")
    grade.click()
    assert names(tab) == ["Zed", "Gus", "Chl", "Dan", "Eve", "Fay", "Bob", "Ada", "Hal", "Ivy"]
    grade.press("Enter")
    assert names(tab) == ["Bob", "Ada", "Eve", "Fay", "Chl", "Dan", "Gus", "Zed", "Hal", "Ivy"]


def test_the_filter_finds_a_student_whose_pages_then_open(tab, site):
    tab.goto(f"{site}/index.html")
    tab.get_by_role("searchbox").fill("CHLOE sign")
    assert names(tab) == ["Chl"]
    tab.locator(".roll").get_by_role("link", name="Chloé").click()
    tab.get_by_role("link", name="La page de l’étudiant").click()
    assert tab.url == f"{site}/feedback/chl.html"
    assert tab.locator("math").first.bounding_box()["height"] > 10


def test_without_scripts_the_table_is_whole_and_offers_no_dead_control(browser, site):
    page = browser.new_page(java_script_enabled=False)
    page.goto(f"{site}/index.html")
    assert len(names(page)) == 10
    assert page.locator("input:visible, button").count() == 0
    page.close()
