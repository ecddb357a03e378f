"""Known against questioned measurements, with what the user should know of them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from probanda import capacity
from probanda.errors import InputError, listing
from probanda.options.slr import EvaluateOptions
from probanda.provenance import InputFile
from probanda.slr.io.exhibits import Exhibits, notes_on
from probanda.slr.results.fitted import Fitted
from probanda.slr.weighing.matching import Matcher
from probanda.slr.weighing.weighed import Weighed
from probanda.tables import Form
from probanda.wording import counted


def weigh_measurements(
    model: Fitted, options: EvaluateOptions
) -> tuple[Weighed, tuple[InputFile, ...], list[str]]:
    if not (options.known and options.questioned) or options.scores is not None:
        raise InputError("This model compares measurements: give ⟦known⟧ and ⟦questioned⟧.")
    source, item = options.source or model.source_columns, options.item or model.item_columns
    known, questioned = (
        Exhibits.read(data, role, model.features, source, item, Form.of(options))
        for role, data in (("known", options.known), ("questioned", options.questioned))
    )
    if options.source and known.pooled and questioned.pooled:
        known.table.column(options.source[0], option="source")
    notes = notes_on(known, questioned, options.sheet)
    cases, found = _compare(Matcher(model.weigher), known, questioned, options.top, options.jobs)
    return cases, known.inputs + questioned.inputs, notes + found


def _compare(
    matcher: Matcher, known: Exhibits, questioned: Exhibits, top: int | None, jobs: int | None
) -> tuple[Weighed, list[str]]:
    """Every known source against every questioned one, with what the user should know."""
    notes: list[str] = []
    pairs = len(known.names) * len(questioned.names)
    if top is None:
        where = "Every known against every questioned source, without ⟦top⟧"
        capacity.check(where, pairs, capacity.ROWS, "results")
    notes += [note for side in (known, questioned) for note in _discord(matcher, side)]
    a, b = (np.unique(side.data.counts).tolist() for side in (known, questioned))
    if past := [f"{k} v {q}" for k in a for q in b if matcher.sizes_for(k, q) != (k, q)]:
        notes.append(
            f"Replicate counts of {listing(past)} are past those calibrated, so those LRs are "
            "conservative: no stronger than subsets of a calibrated size give."
        )
    cases = matcher.compare(known.data, questioned.data, top, jobs)
    return replace(
        cases,
        known=known.names.gather(np.asarray(cases.known)).to_numpy(),
        questioned=questioned.names.gather(np.asarray(cases.questioned)).to_numpy(),
        compared=pairs,
    ), notes


def _discord(matcher: Matcher, samples: Exhibits) -> Iterator[str]:
    mixed, wild = matcher.discordant(samples.data)
    if not len(mixed):
        return
    if samples.pooled:
        raise InputError(
            f"{samples.table.name} names no source, and its rows differ as much as different "
            "sources do. Name the column of source ids with ⟦source⟧, or add one."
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
