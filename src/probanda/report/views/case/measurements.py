"""The measurements behind an LR, so that a reviewer can see whether it makes sense."""

import math
from collections.abc import Iterator
from functools import partial

from probanda import plot
from probanda.errors import listing
from probanda.report.blocks import Block, Figure, TextTable
from probanda.sentences import Sentences
from probanda.slr.results.evaluation import Evaluation
from probanda.slr.results.evidence import FEW_FEATURES, Evidence, Measured
from probanda.wording import figure

MOST_ROWS = 40


def section(result: Evaluation, row: int, words: Sentences) -> Iterator[Block]:
    if result.values is not None:
        logged = result.method.features.logged
        named = zip(result.method.features.names, result.values[row], strict=True)
        cells = [(n, words.number(figure(10**v if n in logged else v, 4))) for n, v in named]
        yield TextTable([words("feature"), words("value")], cells)
    if not (found := result.evidence.get(row)):
        return
    if found.wide:
        yield Figure(
            [partial(plot.overlay, result, index=row)],
            "The known and the questioned item, one over the other, and their difference.",
            f"{words('figure_of_spectra')} {_counts(found, words)}",
            height=2.8,
        )
        return
    yield table(found, words)
    yield by_intervals(found, result.log10_lr[row], words)
    if any(each.known_share is not None for each in found.features):
        panels = plot.differences, plot.places
        yield Figure(
            [partial(panel, result, index=row) for panel in panels],
            "Each feature's difference between the two items, and their places in the population.",
            words("figure_of_features"),
            height=1.1 + 0.17 * min(len(found.features), FEW_FEATURES),
            columns=2,
        )


def table(found: Evidence, words: Sentences, most: int = MOST_ROWS) -> TextTable:
    caption = [_counts(found, words), words("table_of_features")]
    if len(found.features) > most:
        caption.append(words("largest", shown=most, features=len(found.features)))
    header = "feature", "known_mean", "known_sd", "questioned", "difference", "places", "interval"
    rows = [_cells(each, words) for each in found.in_order[:most]]
    return TextTable([words(each) for each in header], rows, " ".join(caption))


def _counts(found: Evidence, words: Sentences) -> str:
    return words("items", known=found.known_items, questioned=found.questioned_items)


def _cells(each: Measured, words: Sentences) -> tuple[str, ...]:
    digits = _digits(each)
    numbers = [
        "<" * each.known_hidden + figure(each.known_mean, digits),
        "" if each.known_sd is None else figure(each.known_sd, 2),
        "<" * each.questioned_hidden + figure(each.questioned, digits),
        "" if each.difference is None else _signed(each.difference),
    ]
    places = [
        _place(each.known_share, each.known_hidden),
        _place(each.questioned_share, each.questioned_hidden),
    ]
    verdict = {True: "inside", False: "outside", None: "not_compared"}[each.inside]
    return (
        each.feature,
        *map(words.number, numbers),
        ", ".join(filter(None, places)),
        words(verdict),
    )


def _digits(each: Measured) -> int:
    """Enough to show the scatter, or else the difference, as for a refractive index."""
    detail = each.known_sd or abs(each.questioned - each.known_mean)
    if not (detail and each.known_mean):
        return 4
    return min(max(math.ceil(math.log10(abs(each.known_mean) / detail)) + 2, 3), 8)


def _signed(difference: float) -> str:
    return f"{difference:+z.1f}" if abs(difference) < 1e4 else f"{difference:+.1e}"


def _place(share: float | None, hidden: bool) -> str:
    return "" if share is None else "<" * hidden + f"{max(share, 0.01 * hidden):.0%}"


def by_intervals(found: Evidence, log10_lr: float, words: Sentences) -> str:
    if not found.compared:
        return words("intervals_missing")
    sds = words.number(f"{found.sds:g}")
    sentences = [words("intervals_agree", sds=sds)]
    if found.outside:
        sentences = [words("intervals_differ", sds=sds, features=listing(found.outside, MOST_ROWS))]
    if found.skipped:
        sentences.append(words("intervals_skipped", features=listing(found.skipped)))
    if floored := [each.feature for each in found.features if each.floored]:
        floor = words.number(f"{100 * found.floor:g}%")
        sentences.append(words("intervals_floor", floor=floor, features=listing(floored)))
    if found.disagrees_with(log10_lr):
        sentences.append(words("intervals_disagree"))
    return " ".join(sentences)
