"""The page as people use it, in Chromium: from upload to download."""

import json
import os
import zipfile
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter
from helpers import ROOT, public
from playwright.sync_api import expect
from pypdf import PdfReader

from probanda import examples

pytestmark = pytest.mark.xdist_group("browser")
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
expect.set_options(timeout=60_000)


class Person:
    """One tab. It fails on any error in the console, and on any request that leaves the page."""

    def __init__(self, context, address):
        self.page, self.address, self.faults = context.new_page(), address, []
        self.page.set_default_timeout(60_000)
        self.page.on("request", lambda r: r.url.startswith(address) or self.faults.append(r.url))
        self.page.on("console", lambda message: self.faults.append(message.text))
        self.page.on("pageerror", lambda error: self.faults.append(error))

    def start(self, task, how="Start"):
        self.page.goto(self.address)
        self.press(f"{how}: {task}")
        self.page.wait_for_url(lambda url: url != self.address)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def upload(self, option, *paths):
        self.page.set_input_files(f"#{option}", paths)
        expect(self.page.locator(f".field:has(#{option}) .file a").last).to_have_text(
            Path(paths[-1]).name
        )

    def fill(self, **texts):
        for name, text in texts.items():
            self.page.fill(f"#{name}", str(text))

    def unfold(self, group):
        self.page.locator("summary", has_text=group).click()

    def result(self):
        """Its JSON, once the page shows it."""
        expect(self.page.locator("article, .error").first).to_be_visible()
        assert self.page.locator(".error").all_inner_texts() == []
        return json.loads(self.download("JSON").read_bytes())

    def download(self, label):
        with self.page.expect_download() as caught:
            self.page.get_by_role("link", name=f"↓ {label}").click()
        caught.value.save_as(caught.value.suggested_filename)
        return Path(caught.value.suggested_filename)

    def look(self, name):
        """Check the screen with axe-core at both widths. SCREENS names a folder for pictures."""
        for width in 400, 1280:
            self.page.set_viewport_size({"width": width, "height": 800})
            assert self.page.evaluate("document.documentElement.scrollWidth") <= width
            if folder := os.environ.get("SCREENS"):
                self.page.screenshot(path=f"{folder}/{name}-{width}.png", full_page=True)
        self.page.evaluate(f"{AXE.read_text('utf-8')};0")
        check = "axe.run({preload: false, resultTypes: ['violations']})"
        found = self.page.evaluate(check)["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []


@pytest.fixture
def tab(browser, address, cli):
    if not AXE.exists():
        pytest.skip("axe-core is not installed; see CONTRIBUTING.md")
    context, people = browser.new_context(), []
    yield lambda: people.append(Person(context, address)) or people[-1]
    context.close()
    assert [fault for each in people for fault in each.faults] == []


def written(*names):
    for name in names:
        examples.TABLES[name]().write_csv(f"{name}.csv")


def numbers(result):
    return {key: value for key, value in result.items() if key != "provenance"}


def test_a_study_from_a_workbook_with_its_own_labels(tab, cli):
    rows = examples.TABLES["study"]().head(1200).rename({"decision": "Outcome"})
    rows = rows.with_columns(pl.col("Outcome").replace("identification", "<b>match</b>"))
    with xlsxwriter.Workbook("book.xlsx") as book:
        pl.DataFrame({"About": ["Simulated"]}).write_excel(book, "Notes")
        rows.write_excel(book, "Answers")
    person = tab()
    person.page.goto(person.address)
    person.look("home")
    person.start("Find a study's error rates")
    person.look("study-empty")
    person.upload("data", "book.xlsx")
    person.page.select_option(".file select", "Answers")
    expect(person.page.locator("#examiner option").first).to_contain_text("examiner (found")
    person.page.select_option("#decision", "Outcome")
    person.page.get_by_label("“<b>match</b>”").select_option(label="identification")
    person.fill(assigned_different=40, name="<i>Ours</i>")
    person.look("study-filled")
    person.press("Find the error rates")
    found = person.result()
    line = "study analyse book.xlsx#Answers --decision Outcome --assigned-different 40 --json"
    more = "--diagnostics", "--map", "<b>match</b>=identification", "--name", "<i>Ours</i>"
    assert numbers(found) == numbers(cli(line, *more).json)
    expect(person.page.locator("article p").first).to_contain_text("Study: <i>Ours</i>.")
    person.look("study-result")
    assert "False positives:" in PdfReader(person.download("PDF")).pages[0].extract_text()
    assert "rates.csv" in zipfile.ZipFile(person.download("Tables")).namelist()


def test_a_method_then_a_case_then_its_procedure_and_a_check(tab, cli):
    written("glass", "known", "trace", "controls")
    person = tab()
    person.start("Build and validate a method")
    person.upload("data", "glass.csv")
    person.fill(require="cllr<=0.3")
    person.look("method")
    person.press("Build and validate")
    expected = cli("slr validate glass.csv --require cllr<=0.3 --json --out own.json").json
    assert numbers(person.result()) == numbers(expected)
    assert person.download("The method").read_bytes() == Path("own.json").read_bytes()
    person.look("method-result")
    built = person.page.url

    person.press("Weigh a case with this method")
    person.upload("known", "known.csv")
    person.page.click("#paste-questioned summary")
    person.page.fill("#cells-questioned", Path("trace.csv").read_text().replace(",", "\t"))
    person.page.locator("#paste-questioned").get_by_role("button").click()
    expect(person.page.get_by_text("1 row, 5 columns")).to_be_visible()
    person.fill(case="27/1", prosecution="<script>alert(1)</script>")
    person.look("case")
    person.press("Weigh the case")
    line = "slr evaluate method.json --known known.csv --questioned trace.csv --json"
    case = person.result()["results"]
    assert case == cli(line).json["results"]
    expect(person.page.locator(".lead")).to_contain_text("“<script>alert(1)</script>” is true")
    person.look("case-result")
    word = zipfile.ZipFile(person.download("Word")).read("word/document.xml").decode()
    assert "Case statement: 27/1" in word
    procedure = person.download("Procedure")

    person.start("Run a saved procedure")
    person.upload("procedure", procedure)
    person.upload("inputs", "method.json", "known.csv")
    person.press("Run the procedure")
    expect(person.page.locator("#error")).to_contain_text("needs the file pasted-questioned.txt")
    person.look("procedure")
    Path("pasted-questioned.txt").write_text(Path("trace.csv").read_text())
    person.upload("inputs", "pasted-questioned.txt")
    person.press("Run the procedure")
    assert person.result()["results"] == case

    person.page.goto(built)
    person.press("Check it on new data")
    person.upload("data", "controls.csv")
    person.look("check")
    person.press("Check the method")
    assert numbers(person.result()) == numbers(cli("slr check own.json controls.csv --json").json)


def test_a_bad_cell_is_shown_and_nothing_is_lost(tab):
    written("scores")
    lines = Path("scores.csv").read_text().splitlines()
    Path("bad.csv").write_text("\n".join([*lines[:40], "F01,F41,high", *lines[41:]]))
    Path("picture.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    person = tab()
    person.start("Build and validate a method")
    person.upload("data", "picture.png")
    expect(person.page.locator(".field:has(#data) .error")).to_contain_text("picture.png")
    person.press("Remove picture.png")
    expect(person.page.locator(".file")).to_have_count(0)
    person.upload("data", "bad.csv")
    person.unfold("Other")
    person.fill(scope="Typed once", folds="2,5")
    person.press("Build and validate")
    expect(person.page.locator(".field:has(#folds) #error")).to_have_text(
        "“Folds” must be a number, not '2,5'."
    )
    person.fill(folds=2)
    person.press("Build and validate")
    expect(person.page.locator("tr:has(mark) > *")).to_have_text(["41", "F01", "F41", "high"])
    expect(person.page.locator(".field:has(#data) #error")).to_contain_text("is not a number")
    person.look("bad-cell")
    person.fill(method_name="Not yet sent")
    person.page.wait_for_timeout(500)
    for leave_and_return in (
        [person.page.reload],
        [person.page.locator(".brand").click, person.page.go_back],
    ):
        for step in leave_and_return:
            step()
            person.page.wait_for_load_state()
        expect(person.page.locator("#scope")).to_have_value("Typed once")
        expect(person.page.locator("#method_name")).to_have_value("Not yet sent")
        expect(person.page.get_by_role("link", name="bad.csv")).to_be_visible()


def test_long_work_leaves_another_tab_usable_and_can_be_cancelled(tab, cli):
    Path("long.toml").write_text('job = "slr simulate normal"\nn = 1000000000')
    written("known", "trace", "glass")
    waiting, other = tab(), tab()
    waiting.start("Run a saved procedure")
    waiting.upload("procedure", "long.toml")
    waiting.press("Run the procedure")
    expect(waiting.page.locator("#stage")).to_contain_text(" of ")
    waiting.look("working")
    other.start("Weigh a case for one specific source")
    for option, name in ("known", "known"), ("questioned", "trace"), ("population", "glass"):
        other.upload(option, f"{name}.csv")
    other.look("source")
    other.press("Weigh the case")
    line = "slr case --known known.csv --questioned trace.csv --population glass.csv --json"
    found = other.result()["results"]
    waiting.press("Cancel")
    expect(waiting.page.get_by_role("link", name="long.toml")).to_be_visible()
    assert found == cli(line).json["results"]
    waiting.page.goto(waiting.address)
    expect(waiting.page.get_by_text("still working")).to_have_count(0)


@pytest.mark.parametrize("task", ["Weigh a case", "Plan a study"])
def test_an_example_is_one_click_away(tab, task):
    person = tab()
    person.start(task, "Try a simulated example")
    assert person.result()["provenance"]["job"] in ("slr evaluate", "study plan")
    person.press("Change the inputs")
    expect(person.page.locator("#draft")).to_be_visible()
    person.look(f"example-{task.split()[-1]}")


@pytest.mark.parametrize(
    ("task", "name", "guessed"),
    [
        ("Find a study's error rates", "latent-2025.csv", {"decision": "LPIP-04_CONC"}),
        ("Find a study's error rates", "handwriting-2022.csv", {"item": "QKRset"}),
        ("Build and validate a method", "glass-training.csv", {"source": "Item"}),
    ],
)
def test_the_roles_of_the_public_files_are_guessed(tab, task, name, guessed):
    person = tab()
    person.start(task)
    person.upload("data", public(name))
    chosen = person.page.locator("select").evaluate_all("all => all.map(e => [e.id, e.value])")
    assert {role: column for role, column in chosen if column} == guessed
