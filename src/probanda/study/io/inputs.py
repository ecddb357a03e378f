"""From a table of responses, per-examiner counts or published totals to a study."""

import numpy as np

from probanda import capacity
from probanda.arrays import Bools, Ints
from probanda.errors import InputError, check_count, choose, listing
from probanda.study.data.design import Returned, assigned_items, with_dropouts
from probanda.study.data.scale import THREE_LEVELS, ConclusionScale, read_conclusions
from probanda.study.data.study import RIGHT, WRONG, Arm, Responses, Study
from probanda.study.io.layout import COUNT, DECISION, EXAMINER, ITEM, Layout
from probanda.study.io.wide import looks_wide
from probanda.tables import Coded, Table, labels
from probanda.tables.counts import NONE, count_column
from probanda.tables.header import key
from probanda.wording import counted


def read_study(table: Table, layout: Layout) -> Study:
    for truth, assigned in layout.assigned.items():
        if assigned is not None:
            check_count(f"--assigned-{truth}", assigned, 1, capacity.ITEMS_PER_EXAMINER)
    if layout.enrolled is not None:
        check_count("--enrolled", layout.enrolled, 1, capacity.EXAMINERS)
    if not layout.decision and looks_wide(table, layout):
        raise InputError(
            f"{table.name} has no column 'decision'. If it has a column for each item, or for each "
            "conclusion, give --layout wide."
        )
    has_examiners = layout.examiner or table.find(*EXAMINER)
    if not (layout.decision or table.find(*DECISION)) and table.find("errors", "correct"):
        study = _from_counts(table, layout)
    elif layout.error_type:
        raise InputError(f"--error-type is for per-examiner counts; {table.name} has decisions.")
    elif not has_examiners and (layout.count or not table.find(*ITEM)) and _count(table, layout):
        study = _from_totals(table, layout)
    else:
        study = _from_responses(table, layout)
    if not study.arms:
        raise InputError(f"{table.name}: every count is 0.")
    if study.examiners:
        capacity.check(table.name, len(study.examiners), capacity.EXAMINERS, "examiners")
        most = max(arm.assigned.max() for arm in study.arms.values())
        capacity.check(table.name, most, capacity.ITEMS_PER_EXAMINER, "items for one examiner")
    if layout.order and not study.responses:
        raise InputError(
            f"--order needs a row for each response, with its item; {table.name} has none."
        )
    if not study.examiners:
        return study
    filtered_out = 0
    if table.left_out is not None:
        names = table.left_out.text(table.role(layout.examiner, EXAMINER, "--examiner"))
        filtered_out = len(set(names.drop_nulls().unique()) - set(study.examiners))
    return with_dropouts(study, layout.assigned, layout.enrolled, filtered_out)


def _decisions(table: Table, layout: Layout) -> tuple[Bools, Ints, ConclusionScale]:
    truth = table.role(layout.truth, labels.TRUTH_COLUMNS, "--truth, or join it with --key")
    decision = table.role(layout.decision, DECISION, "--decision")
    same = labels.truths(table, truth, layout.meanings)
    return same, *read_conclusions(table, decision, layout.meanings, layout.levels)


def _tallies(
    examiner: Ints, same: Bools, conclusion: Ints, shape: tuple[int, int], times: Ints | None = None
) -> dict[str, Ints]:
    cell = (same * shape[0] + examiner) * shape[1] + conclusion
    both = np.bincount(cell, times, 2 * shape[0] * shape[1]).astype(np.int64).reshape(2, *shape)
    return {t: tally for t, tally in zip(("different", "same"), both, strict=True) if tally.any()}


def _from_responses(table: Table, layout: Layout) -> Study:
    (examiner,) = table.ids([table.role(layout.examiner, EXAMINER, "--examiner")])
    item_column = table.optional_role(layout.item, ITEM, "--item")
    same, conclusion, scale = _decisions(table, layout)
    notes, responses, first, times = [], None, np.ones(len(table), bool), None
    cell = (examiner.codes.astype(np.int64) * 2 + same) * len(scale.names) + conclusion
    count = table.find("count")
    if item_column is None:
        count = _count(table, layout, any_name=not _turns(cell).any())
    if item_column is None and count:
        table.refuse_summary_rows(
            [table.role(layout.examiner, EXAMINER, "--examiner")], anywhere=True
        )
        times = table.counts(count)
    elif item_column and layout.count not in (None, NONE):
        raise InputError(f"--count does not apply, as {table.name} has one row for each item.")
    elif item_column is None:
        notes.append("No item column (--item): repeats cannot be seen, so every row counts.")
    else:
        if count:
            notes.append(f"The column {count!r} was not used: each row is one response to an item.")
        (item,) = table.ids([item_column])
        _check_one_truth(table, item, same)
        turn = _turns(
            examiner.codes.astype(np.int64) * len(item.names) + item.codes,
            _order(table, layout.order),
        )
        responses = Responses(examiner.codes, item.codes, same, conclusion, turn, (*item.names,))
        first = turn == 0
        if not layout.order:
            _refuse_colliding_ids(table, examiner, item)
        if not first.all():
            by = f"by {layout.order!r}" if layout.order else "in the file (see --order)"
            notes.append(
                f"{counted(int((~first).sum()), 'row')} repeat an examiner and item. The first "
                f"response {by} counts for accuracy, and the pair for repeatability."
            )
    shape = len(examiner.names), len(scale.names)
    tallies = _tallies(examiner.codes[first], same[first], conclusion[first], shape, times)
    by_item: dict[str, Ints] = {}
    if responses:
        items = len(responses.item_names), len(scale.names)
        by_item = _tallies(responses.item[first], same[first], conclusion[first], items)
    arms = {}
    for truth, tally in tallies.items():
        again = ~first & (same == (truth == "same"))
        repeats = np.bincount(examiner.codes[again], minlength=len(tally))
        filtered = _filtered(table, layout, examiner, truth, None if times is None else count)
        each = layout.assigned[truth]
        planned = None if each is None else np.full(len(tally), each)
        rows = Returned(tally.sum(1), repeats, filtered)
        arms[truth] = _arm(truth, scale, tally, by_item.get(truth), planned, rows, notes)
    return Study((*examiner.names,), arms, responses, tuple(notes))


def _count(table: Table, layout: Layout, any_name: bool = False) -> str | None:
    """With ``any_name`` no two rows are alike, as in a table of totals."""
    if (
        not layout.count
        and (any_name or not table.find(*EXAMINER))
        and (usual := table.find(*COUNT))
    ):
        return usual
    chosen = layout.examiner, layout.truth, layout.decision, *layout.by
    used = [
        *(table.find(name) for name in filter(None, chosen)),
        table.find(*EXAMINER),
        table.find(*labels.TRUTH_COLUMNS),
        table.find(*DECISION),
    ]
    return count_column(table, layout.count, used, any_name)


def _refuse_colliding_ids(table: Table, examiner: Coded, item: Coded) -> None:
    """One examiner and item in two files is a repeat, or else two people with one id."""
    if len(table.files) < 2:
        return
    pair = examiner.codes.astype(np.int64) * len(item.names) + item.codes
    again = (_turns(pair) > 0) & (_turns(pair * len(table.files) + table.file_codes) == 0)
    if again.any():
        row = int(again.argmax())
        name = examiner.names[int(examiner.codes[row])]
        raise InputError(
            f"{table.at(row)}: an earlier file has examiner {name!r} on this "
            "item too. Give --order file if the files are rounds of one study, and --examiner "
            "file,COLUMN if they are of different people."
        )


def _filtered(
    table: Table, layout: Layout, examiner: Coded, truth: str, count: str | None
) -> Ints | int:
    """Each examiner's rows of one truth that ``where`` left out. Their cells need not be sound."""
    if (rest := table.left_out) is None or layout.assigned[truth] is None:
        return 0
    stated = rest.labels(table.role(layout.truth, labels.TRUTH_COLUMNS, "--truth"))
    known = labels.known_truths(layout.meanings)
    own = np.array([known.get(key(label)) == truth for label in stated.names], bool)[stated.codes]
    who = rest.labels(table.role(layout.examiner, EXAMINER, "--examiner"))
    times = rest.rows(own).counts(table.column(count)) if count else None
    rows = dict(zip(who.names, np.bincount(who.codes[own], times, len(who.names)), strict=True))
    return np.array([rows.get(name, 0) for name in examiner.names], np.int64)


def _arm(
    truth: str,
    scale: ConclusionScale,
    tally: Ints,
    by_item: Ints | None,
    planned: Ints | None,
    rows: Returned,
    notes: list[str],
) -> Arm:
    return Arm(
        truth=truth,
        scale=scale,
        tally=tally,
        by_item=by_item,
        assigned=assigned_items(truth, planned, rows, notes),
        assigned_known=planned is not None,
        dropped_out=np.zeros(len(tally), bool),
    )


def _order(table: Table, name: str | None) -> np.ndarray | None:
    """Numbers, or dates written from the year down. Other text has no sure order."""
    if name is None:
        return None
    if name == "file" and len(table.files) > 1:
        return table.file_codes
    column = table.column(name, option="--order")
    if table.text(column).fill_null("").str.contains(r"^\d{4}-\d\d-\d\d").all():
        return table.labels(column).codes
    return table.numbers(column)


def _turns(pair: Ints, when: np.ndarray | None = None) -> Ints:
    order = np.argsort(pair, kind="stable") if when is None else np.lexsort((when, pair))
    ordered = pair[order]
    turn = np.empty(len(pair), np.int32)
    turn[order] = np.arange(len(pair)) - np.searchsorted(ordered, ordered)
    return turn


def _check_one_truth(table: Table, item: Coded, same: Bools) -> None:
    as_same = np.bincount(item.codes, same)
    mixed = np.flatnonzero((as_same > 0) & (as_same < np.bincount(item.codes)))
    if len(mixed):
        rows = item.codes == mixed[0]
        odd = rows & (same != (same[rows].mean() > 0.5))
        raise InputError(
            f"{table.rows_at(odd)}: both ground truths are given for item "
            f"{listing(map(repr, item.names[mixed]))}. Mend the truth, or give different items "
            "different ids."
        )


def _from_counts(table: Table, layout: Layout) -> Study:
    column = table.role(layout.examiner, EXAMINER, "--examiner")
    (examiner,) = table.ids([column])
    table.refuse_summary_rows([column], anywhere=True)
    notes: list[str] = []
    if truth_column := table.optional_role(layout.truth, labels.TRUTH_COLUMNS, "--truth"):
        same = labels.truths(table, truth_column, layout.meanings)
    else:
        kinds = ["false-positive", "false-negative"]
        if not layout.error_type:
            _refuse_unnamed_truth(table, layout)
            notes.append(
                "With no truth column and no --error-type, the errors are false positives."
            )
        kind = choose("error type", layout.error_type or kinds[0], kinds)
        same = np.full(len(table), kind == kinds[1])
    table.refuse(
        _turns(examiner.codes * 2 + same) > 0, column, "has a second row. Merge the two rows"
    )
    errors, correct = (table.counts(table.column(name)) for name in ("errors", "correct"))
    inconclusive = table.counts(table.column("inconclusive", "inconclusives"))
    scale = THREE_LEVELS
    arms = {}
    for truth, rows in ("different", ~same), ("same", same):
        if not rows.any():
            continue
        codes = examiner.codes[rows]
        tally = np.zeros((len(examiner.names), 3), np.int64)
        by_meaning = {WRONG[truth]: errors, RIGHT[truth]: correct, "inconclusive": inconclusive}
        tally[codes] = np.column_stack([by_meaning[name][rows] for name in scale.names])
        planned = np.full(len(tally), layout.assigned[truth] or 0)
        if layout.assigned[truth] is None:
            planned[codes] = table.counts(table.column("assigned"))[rows]
        elif table.find("assigned"):
            notes.append(f"--assigned-{truth} was used in place of the column 'assigned'.")
        arms[truth] = _arm(truth, scale, tally, None, planned, Returned(tally.sum(1)), notes)
    return Study((*examiner.names,), arms, None, tuple(notes))


def _refuse_unnamed_truth(table: Table, layout: Layout) -> None:
    known = labels.known_truths(layout.meanings)
    for column in table.columns:
        if not table.mostly_numbers(column) and table.labels(column).among(known).all():
            raise InputError(
                f"{table.name}: the column {column!r} may hold the truth. Give --truth {column} if "
                "it does, or else --error-type."
            )


def _from_totals(table: Table, layout: Layout) -> Study:
    table.refuse_summary_rows(table.columns, anywhere=True)
    same, conclusion, scale = _decisions(table, layout)
    times = table.counts(table.role(layout.count, COUNT, "--count"))
    if not layout.count and len(times) > 10 and (np.diff(times) == 1).all():
        table.column(*EXAMINER, option="--examiner")  # The "counts" are row numbers.
    notes = ["Totals allow only the pooled figures, which take responses as independent."]
    if _turns(conclusion * 2 + same).any():
        notes.append("Rows with the same truth and decision were added up; --where selects some.")
    tallies = _tallies(np.zeros_like(conclusion), same, conclusion, (1, len(scale.names)), times)
    arms = {}
    for truth, tally in tallies.items():
        each = layout.assigned[truth]
        if any(layout.assigned.values()) != (layout.enrolled is not None):
            raise InputError(
                f"{table.name} holds totals, so --assigned-{truth} (items for each examiner) and "
                "--enrolled (examiners) must be given together."
            )
        planned = None if each is None else np.array([each * (layout.enrolled or 0)])
        arms[truth] = _arm(truth, scale, tally, None, planned, Returned(tally.sum(1)), notes)
    return Study((), arms, None, tuple(notes))
