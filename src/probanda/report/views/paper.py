"""The two tables and seven figures of Garton, Ommen, Niemi and Carriquiry (2020), made again."""

from collections.abc import Iterator, Sequence
from typing import Any

from probanda.report.blocks import Block, Lead, Page, TextTable
from probanda.report.views import simulation
from probanda.slr.simulation.paper import Reproduction, Row


def summary(result: Reproduction) -> Iterator[Block]:
    yield Lead(
        "The examples of Garton, Ommen, Niemi and Carriquiry (2020), simulated again, with the "
        "published values beside ours."
    )
    yield _table(result.table_1, "Table 1. The chance that the LR and the SLR share a verbal band.")
    yield _table(result.table_2, "Table 2. The coverage of inequalities 3 (Hd) and 1 (Hp).")


def page(result: Reproduction) -> Page:
    lead, *both = summary(result)
    settings = "; ".join(row.setting for row in result.table_1)
    mvn, beta = "Five-dimensional normal model. ", "Five-dimensional Beta model. "
    detail = [
        *both,
        simulation.gaps(result.simple),
        simulation.matrices(*result.settings, title=f"From the top: {settings}. "),
        simulation.scores(result.mvn, mvn),
        simulation.scatter(result.mvn, mvn),
        simulation.scores(result.beta, beta),
        simulation.scatter(result.beta, beta),
    ]
    limits = [
        "The figures are numbered as in Garton et al. Logarithms are to base 10, where theirs are "
        "natural, and the forest's score is shown as log odds.",
        "The estimated SLRs are monotone and limited, as in casework. Theirs were not.",
    ]
    return Page(
        "The examples of Garton et al. (2020)",
        [lead, simulation.surfaces(result.simple)],
        detail,
        limits,
    )


def tables(result: Reproduction) -> dict[str, Any]:
    return {"table-1": result.table_1, "table-2": result.table_2}


def _table(rows: Sequence[Row], caption: str) -> TextTable:
    cells = [
        (r.setting, f"{r.hd:.3f}", f"{r.hd_published:.2f}", f"{r.hp:.3f}", f"{r.hp_published:.2f}")
        for r in rows
    ]
    return TextTable(["Setting", "Hd", "Published", "Hp", "Published"], cells, caption)
