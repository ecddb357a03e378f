"""The finding of each public study stays short, in every form."""

import io
import re
from dataclasses import replace

import pypdf
import pytest
from helpers import LATENT_2025, public

from probanda import study
from probanda.report import views
from probanda.report.render import pdf

# One worker takes these tests, so that each study is analysed once.
pytestmark = pytest.mark.xdist_group("studies")
NAMES = "latent-2011.txt", "latent-2025.csv", "handwriting-2022.csv"


@pytest.fixture(scope="module", params=NAMES)
def result(request):
    """With a design, so that its finding is as long as it can be."""
    name = request.param
    options = LATENT_2025 if "2025" in name else {"assigned_same": 80, "assigned_different": 80}
    return study.analyse(public(name), **options)


def test_the_finding_fits_one_printed_page(browser, result, tmp_path):
    result.report(tmp_path / "study.html")
    page = browser.new_page()
    page.goto((tmp_path / "study.html").as_uri())
    page.evaluate("document.querySelectorAll('section + section').forEach(s => s.remove())")
    for paper in "A4", "Letter":
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1
    page.close()


def test_the_finding_fits_the_first_pdf_page(result):
    document = views.document(result)
    finding = pdf.document(replace(document, sections=document.sections[:1]))
    assert len(pypdf.PdfReader(io.BytesIO(finding), strict=True).pages) == 1


def test_the_summary_is_brief(result):
    assert str(result).count("%") <= 2 * 15
