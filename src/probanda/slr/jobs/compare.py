"""Known against questioned measurements, with what the user should know of them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from probanda import capacity
from probanda.errors import InputError, listing
from probanda.options.slr import EvaluateOptions, IntervalRule
from probanda.slr.data.features import Features
from probanda.slr.io.case_list import CaseList
from probanda.slr.io.exhibits import Exhibits, copied_rows, notes_on
from probanda.slr.io.non_detects import with_limits
from probanda.slr.results.background import Background
from probanda.slr.results.evaluation import MOST_STATEMENTS, Found
from probanda.slr.results.evidence import evidence
from probanda.slr.results.fitted import Fitted
from probanda.slr.weighing.matching import Matcher
from probanda.slr.weighing.weighed import Weighed
from probanda.tables import Form
from probanda.wording import counted

# One known source's traces are reported one by one, up to this many.
MOST_TRACES = 20


def read_exhibits(model: Fitted, options: EvaluateOptions) -> tuple[Exhibits, Exhibits, list[str]]:
    if not (options.known and options.questioned) or options.scores is not None:
        raise InputError("This model compares measurements: give ⟦known⟧ and ⟦questioned⟧.")
    source, item = options.source or model.source_columns, options.item or model.item_columns
    features = with_limits(model.features, options.detection_limit)
    known, questioned = (
        Exhibits.read(data, role, features, source, item, Form.of(options))
        for role, data in (("known", options.known), ("questioned", options.questioned))
    )
    if options.source and known.pooled and questioned.pooled:
        known.table.column(options.source[0], option="source")
    return known, questioned, notes_on(known, questioned, options.sheet)


def compare(
    model: Fitted, known: Exhibits, questioned: Exhibits, options: EvaluateOptions
) -> Found:
    """Every known source against every questioned one."""
    matcher, pairs = Matcher(model.weigher), len(known.names) * len(questioned.names)
    if options.top is None:
        where = "Every known against every questioned source, without ⟦top⟧"
        capacity.check(where, pairs, capacity.ROWS, "results")
    notes = [note for side in (known, questioned) for note in _discord(matcher, side)]
    notes += copied_rows(known, questioned)
    a, b = (np.unique(side.data.counts).tolist() for side in (known, questioned))
    if past := [f"{k} v {q}" for k in a for q in b if matcher.sizes_for(k, q) != (k, q)]:
        notes.append(
            f"Replicate counts of {listing(past)} are past those calibrated, so those LRs are "
            "conservative: no stronger than subsets of a calibrated size give."
        )
    weighed = matcher.compare(known.data, questioned.data, options.top, options.jobs)
    wide = model.reduction is not None
    found = shown(weighed, known, questioned, model.features, model.background, options, wide)
    return replace(found, notes=notes)


def shown(
    weighed: Weighed,
    known: Exhibits,
    questioned: Exhibits,
    features: Features,
    background: Background | None,
    rule: IntervalRule,
    wide: bool,
) -> Found:
    """Comparisons between sources at the places that ``weighed`` holds, with names and evidence."""
    a, b = np.asarray(weighed.known), np.asarray(weighed.questioned)
    pairs, log10_lr = len(known.names) * len(questioned.names), weighed.reading.log10_lr
    rows = range(len(a)) if len(a) <= MOST_STATEMENTS else [int(log10_lr.argmax())]
    return Found(
        weighed=replace(
            weighed,
            known=known.names.gather(a).to_numpy(),
            questioned=questioned.names.gather(b).to_numpy(),
            compared=pairs,
        ),
        notes=[],
        evidence={
            row: evidence(
                known.data.of_source(a[row]),
                questioned.data.of_source(b[row]),
                features,
                background,
                rule,
                wide,
            )
            for row in rows
        },
        one_by_one=len(known.names) == 1 and len(a) == pairs <= MOST_TRACES,
    )


def compare_listed(
    model: Fitted, known: Exhibits, questioned: Exhibits, cases: CaseList, options: EvaluateOptions
) -> tuple[Found, dict[str, Found]]:
    """The listed comparisons in their order, and those of each case.

    Each is weighed by itself, so that nothing of one case shows in another's statement.
    """
    if options.top or options.case:
        raise InputError("With ⟦cases⟧, the list names each case: leave out ⟦top⟧ and ⟦case⟧.")
    if len(cases.words) > 1 and (options.known_exhibit or options.questioned_exhibit):
        raise InputError(
            "With several cases, give the exhibits in the columns known_exhibit and "
            "questioned_exhibit of ⟦cases⟧."
        )
    pairs = [
        compare(model, known.only(np.array([a])), questioned.only(np.array([b])), options)
        for a, b in zip(cases.known, cases.questioned, strict=True)
    ]
    rows: dict[str, list[int]] = {name: [] for name in cases.words}
    for row, name in enumerate(cases.case):
        rows[name].append(row)

    def joined(chosen: list[int]) -> Found:
        parts = [pairs[row] for row in chosen]
        return Found(
            weighed=replace(Weighed.joined([part.weighed for part in parts]), compared=len(parts)),
            notes=[note for part in parts for note in part.notes],
            evidence={place: part.evidence[0] for place, part in enumerate(parts)},
            ids={name: cells[chosen] for name, cells in cases.ids.items()},
            one_by_one=True,
        )

    return joined(list(range(len(pairs)))), {name: joined(own) for name, own in rows.items()}


def _discord(matcher: Matcher, samples: Exhibits) -> Iterator[str]:
    mixed, wild = matcher.discordant(samples.data)
    if not len(mixed):
        return
    if samples.pooled:
        raise InputError(
            f"{samples.table.name} names no source, and its rows differ as much as different "
            f"sources do. Name the column of source ids with ⟦source⟧, or add one. Its first "
            f"column is {samples.table.columns[0]!r}."
        )
    if wild and len(samples.names) == 1:
        raise InputError(
            f"{samples.table.name}: the rows of {samples.names[0]!r} differ far more than one "
            "source's items do, so their mean stands for none of them. Mend the values, or give "
            "each item its own id."
        )
    yield (
        f"The replicates of {counted(len(mixed), f'{samples.role} source')} differ as much as "
        f"different sources do: {listing(samples.names.gather(mixed))}. If they are of several "
        "sources, give each its own id, as their mean stands for none of them."
    )
