"""The study report: a finding for a judge on one page, and an appendix."""

from collections.abc import Iterator

from probanda.report.blocks import Block, Page
from probanda.report.views.study import appendix, effects, finding, measures
from probanda.report.views.study.csv_tables import tables
from probanda.study.results import StudyResult

__all__ = ["page", "summary", "tables"]


def summary(result: StudyResult) -> Iterator[Block]:
    yield from finding.rates(result)
    yield finding.scope(result)
    yield measures.breakdown(result)
    yield effects.contrasts(result)
    yield from effects.ordered(result)
    for name, both in result.error_types():
        if both.crossed and not both.inconclusive_correct.if_answered:
            yield effects.alone(name, both.crossed)
        yield effects.covariates(name, both.crossed)
        yield appendix.misfits(name, both)


def page(result: StudyResult) -> Page:
    title, limits = "Black-box study report", appendix.LIMITS
    return Page(title, finding.page_one(result), appendix.sections(result), limits, appendix=True)
