"""From a table of responses, per-examiner counts or published totals to a study."""

from dataclasses import replace
from functools import partial

import numpy as np

from probanda import capacity, tables
from probanda.arrays import Bools, Ints
from probanda.errors import InputError, listing
from probanda.options.kinds import names_in
from probanda.options.study import AnalyseOptions
from probanda.study.data.design import Returned, assigned_items, with_dropouts
from probanda.study.data.scale import THREE_LEVELS, ConclusionScale
from probanda.study.data.study import RIGHT, WRONG, Arm, Responses, Study
from probanda.study.io.conclusions import read_conclusions
from probanda.study.io.headings import COUNT, DECISION, EXAMINER, HEADINGS, ITEM
from probanda.study.io.wide import lengthen, looks_wide
from probanda.tables import Coded, Table, labels
from probanda.tables.counts import NONE, count_column
from probanda.tables.header import key
from probanda.wording import counted


def read_table(options: AnalyseOptions) -> Table:
    """The study's rows in long form, with their keys joined and the user's conditions applied."""
    examiner = names_in(filter(None, [options.examiner]))
    named = options.item, options.truth, options.decision, options.count
    headings = [*HEADINGS, *examiner, *names_in(filter(None, named)), *options.by]
    headings += [*options.covariate, *filter(None, [options.study])]
    roles = [[*filter(None, [options.item]), *ITEM], [*filter(None, [options.examiner]), *EXAMINER]]
    form = tables.Form.of(options)
    table = tables.read(options.data, headings, form, roles, partial(lengthen, options))
    if options.examiner and len(examiner) > 1 and not table.find(options.examiner):
        ids = table.id_text([table.column(part, option="examiner") for part in examiner])
        table = replace(table, frame=table.frame.with_columns(ids.alias(options.examiner)))
    return tables.where(table, options.where)


def read_study(table: Table, options: AnalyseOptions) -> Study:
    if not options.decision and looks_wide(table, options):
        raise InputError(
            f"{table.name} has no column 'decision'. If it has a column for each item, or for each "
            "conclusion, give ⟦layout=wide⟧."
        )
    if _holds_counts(table, options):
        study = _from_counts(table, options)
    elif options.error_type:
        raise InputError(f"⟦error_type⟧ is for per-examiner counts; {table.name} has decisions.")
    elif holds_totals(table, options):
        study = _from_totals(table, options)
    else:
        study = _from_responses(table, options)
    if not study.arms:
        raise InputError(f"{table.name}: every count is 0.")
    if study.examiners:
        capacity.check(table.name, len(study.examiners), capacity.EXAMINERS, "examiners")
        most = max(int(arm.assigned.max()) for arm in study.arms.values())
        capacity.check(table.name, most, capacity.ITEMS_PER_EXAMINER, "items for one examiner")
    if options.order and not study.responses:
        raise InputError(
            f"⟦order⟧ needs a row for each response, with its item; {table.name} has none."
        )
    if not study.examiners:
        return study
    filtered_out = 0
    if table.left_out is not None:
        names = table.left_out.text(table.role(options.examiner, EXAMINER, "examiner"))
        filtered_out = len(set(names.drop_nulls().unique()) - set(study.examiners))
    return with_dropouts(study, options.assigned, options.enrolled, filtered_out)


def _holds_counts(table: Table, options: AnalyseOptions) -> bool:
    return bool(not (options.decision or table.find(*DECISION)) and table.find("errors", "correct"))


def holds_totals(table: Table, options: AnalyseOptions) -> bool:
    if options.examiner or table.find(*EXAMINER) or _holds_counts(table, options):
        return False
    if not options.decision and looks_wide(table, options):
        return False
    return bool((options.count or not table.find(*ITEM)) and _count(table, options))


def repeats_across(table: Table, column: str, options: AnalyseOptions) -> bool:
    """Whether some truth and conclusion stand under two values of a column."""
    table.refuse_summary_rows(table.columns, anywhere=True)
    same, conclusion, _ = _decisions(table, options)
    cells = np.unique([2 * conclusion + same, table.labels(column).codes], axis=1)[0]
    return len(cells) > len(set(cells))


def _decisions(table: Table, options: AnalyseOptions) -> tuple[Bools, Ints, ConclusionScale]:
    try:
        truth = table.role(options.truth, labels.TRUTH_COLUMNS, "truth")
    except InputError as error:
        raise InputError(f"{error.message.marked} A truth in another file goes in ⟦key⟧.") from None
    decision = table.role(options.decision, DECISION, "decision")
    same = labels.truths(table, truth, options.map)
    return same, *read_conclusions(table, decision, options.map, options.levels)


def _tallies(
    examiner: Ints, same: Bools, conclusion: Ints, shape: tuple[int, int], times: Ints | None = None
) -> dict[str, Ints]:
    cell = (same * shape[0] + examiner) * shape[1] + conclusion
    both = np.bincount(cell, times, 2 * shape[0] * shape[1]).astype(np.int64).reshape(2, *shape)
    return {t: tally for t, tally in zip(("different", "same"), both, strict=True) if tally.any()}


def _from_responses(table: Table, options: AnalyseOptions) -> Study:
    (examiner,) = table.ids([table.role(options.examiner, EXAMINER, "examiner")])
    item_column = table.optional_role(options.item, ITEM, "item")
    same, conclusion, scale = _decisions(table, options)
    notes, responses, first, times = [], None, np.ones(len(table), bool), None
    cell = (examiner.codes.astype(np.int64) * 2 + same) * len(scale.names) + conclusion
    count = table.find("count")
    if item_column is None:
        count = _count(table, options, any_name=not _turns(cell).any())
    if item_column is None and count:
        table.refuse_summary_rows(
            [table.role(options.examiner, EXAMINER, "examiner")], anywhere=True
        )
        times = table.counts(count)
    elif item_column and options.count not in (None, NONE):
        raise InputError(f"⟦count⟧ does not apply, as {table.name} has one row for each item.")
    elif item_column is None:
        notes.append("No item column (⟦item⟧): repeats cannot be seen, so every row counts.")
    else:
        if count:
            notes.append(f"The column {count!r} was not used: each row is one response to an item.")
        (item,) = table.ids([item_column])
        _check_one_truth(table, item, same)
        turn = _looks(table, options, examiner, item, notes)
        responses = Responses(examiner.codes, item.codes, same, conclusion, turn, (*item.names,))
        first = turn == 0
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
        filtered = _filtered(table, options, examiner, truth, None if times is None else count)
        each = options.assigned[truth]
        planned = None if each is None else np.full(len(tally), each)
        rows = Returned(tally.sum(1), repeats, filtered)
        arms[truth] = _arm(truth, scale, tally, by_item.get(truth), planned, rows, notes)
    return Study((*examiner.names,), arms, responses, tuple(notes))


def _looks(
    table: Table, options: AnalyseOptions, examiner: Coded, item: Coded, notes: list[str]
) -> Ints:
    """0 for each examiner's first response to an item, then 1, and so on."""
    pair = examiner.codes.astype(np.int64) * len(item.names) + item.codes
    turn = _turns(pair, _order(table, options.order))
    if not options.order:
        _refuse_colliding_ids(table, examiner, item)
    if repeats := int(np.count_nonzero(turn)):
        by = f"by {options.order!r}" if options.order else "in the file (see ⟦order⟧)"
        notes.append(
            f"{counted(repeats, 'row')} repeat an examiner and item. The first response {by} "
            "counts for accuracy, and the pair for repeatability."
        )
    return turn


def _count(table: Table, options: AnalyseOptions, any_name: bool = False) -> str | None:
    """With ``any_name`` no two rows are alike, as in a table of totals."""
    if (
        not options.count
        and (any_name or not table.find(*EXAMINER))
        and (usual := table.find(*COUNT))
    ):
        return usual
    chosen = options.examiner, options.truth, options.decision, *options.by
    used = [
        *(table.find(name) for name in filter(None, chosen)),
        table.find(*EXAMINER),
        table.find(*labels.TRUTH_COLUMNS),
        table.find(*DECISION),
    ]
    return count_column(table, options.count, used, any_name)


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
            "item too. Give ⟦order=file⟧ if the files are rounds of one study, and "
            "⟦examiner=file,COLUMN⟧ if they are of different people."
        )


def _filtered(
    table: Table, options: AnalyseOptions, examiner: Coded, truth: str, count: str | None
) -> Ints | int:
    """Each examiner's rows of one truth that ``where`` left out. Their cells need not be sound."""
    if (rest := table.left_out) is None or options.assigned[truth] is None:
        return 0
    stated = rest.labels(table.role(options.truth, labels.TRUTH_COLUMNS, "truth"))
    known = labels.known_truths(options.map)
    own = np.array([known.get(key(label)) == truth for label in stated.names], bool)[stated.codes]
    who = rest.labels(table.role(options.examiner, EXAMINER, "examiner"))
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
    column = table.column(name, option="order")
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


def _from_counts(table: Table, options: AnalyseOptions) -> Study:
    column = table.role(options.examiner, EXAMINER, "examiner")
    (examiner,) = table.ids([column])
    table.refuse_summary_rows([column], anywhere=True)
    notes: list[str] = []
    if truth_column := table.optional_role(options.truth, labels.TRUTH_COLUMNS, "truth"):
        same = labels.truths(table, truth_column, options.map)
    else:
        if not options.error_type:
            _refuse_unnamed_truth(table, options)
            notes.append(
                "With no truth column and no ⟦error_type⟧, the errors are false positives."
            )
        same = np.full(len(table), options.error_type == "false-negative")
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
        planned = np.full(len(tally), options.assigned[truth] or 0)
        if options.assigned[truth] is None:
            planned[codes] = table.counts(table.column("assigned"))[rows]
        elif table.find("assigned"):
            notes.append(f"⟦assigned_{truth}⟧ was used in place of the column 'assigned'.")
        arms[truth] = _arm(truth, scale, tally, None, planned, Returned(tally.sum(1)), notes)
    return Study((*examiner.names,), arms, None, tuple(notes))


def _refuse_unnamed_truth(table: Table, options: AnalyseOptions) -> None:
    known = labels.known_truths(options.map)
    for column in table.columns:
        if not table.mostly_numbers(column) and table.labels(column).among(known).all():
            raise InputError(
                f"{table.name}: the column {column!r} may hold the truth. Give ⟦truth={column}⟧ if "
                "it does, or else ⟦error_type⟧."
            )


def _from_totals(table: Table, options: AnalyseOptions) -> Study:
    table.refuse_summary_rows(table.columns, anywhere=True)
    same, conclusion, scale = _decisions(table, options)
    times = table.counts(table.role(options.count, COUNT, "count"))
    if not options.count and len(times) > 10 and (np.diff(times) == 1).all():
        table.column(*EXAMINER, option="examiner")  # The "counts" are row numbers.
    notes = ["Totals allow only the pooled figures, which take responses as independent."]
    if _turns(conclusion * 2 + same).any():
        notes.append("Rows with the same truth and decision were added up; ⟦where⟧ selects some.")
    tallies = _tallies(np.zeros_like(conclusion), same, conclusion, (1, len(scale.names)), times)
    arms = {}
    for truth, tally in tallies.items():
        each = options.assigned[truth]
        if any(options.assigned.values()) != (options.enrolled is not None):
            raise InputError(
                f"{table.name} holds totals, so ⟦assigned_{truth}⟧ (items for each examiner) and "
                "⟦enrolled⟧ (examiners) must be given together."
            )
        planned = None if each is None else np.array([each * (options.enrolled or 0)])
        arms[truth] = _arm(truth, scale, tally, None, planned, Returned(tally.sum(1)), notes)
    return Study((), arms, None, tuple(notes))
