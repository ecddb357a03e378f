"""How many items each examiner was assigned, as far as the user and the file say."""

from dataclasses import dataclass, replace

import numpy as np

from probanda.arrays import Ints
from probanda.errors import InputError
from probanda.study.data.study import Study
from probanda.wording import counted


@dataclass(frozen=True)
class Returned:
    """Each examiner's rows of one truth: ``counted`` ones, ``repeats``, and those ``filtered``."""

    counted: Ints
    repeats: Ints | int = 0
    filtered: Ints | int = 0


def assigned_items(truth: str, planned: Ints | None, rows: Returned, notes: list[str]) -> Ints:
    """The items that bear on the counted rows: repeats and filtered rows were answered.

    If most examiners returned more with those than was planned, the plan did not include them.
    """
    if planned is None:
        notes.append(
            f"Without ⟦assigned_{truth}⟧, {truth}-source items that have no row cannot be seen."
        )
        return rows.counted
    took_part = int(np.count_nonzero(rows.counted))
    for aside in rows.repeats + rows.filtered, rows.repeats, rows.filtered, 0:
        over = int((rows.counted + aside > planned).sum())
        if 2 * over <= took_part:
            break
    else:
        raise InputError(
            f"{over:,} of {counted(took_part, 'examiner')} returned more {truth}-source items than "
            f"were assigned. Check ⟦assigned_{truth}⟧; the two counts may have been swapped."
        )
    if over:
        notes.append(
            f"{counted(over, 'examiner')} returned more {truth}-source items than were assigned; "
            "their assigned counts were raised to match."
        )
    assigned = np.maximum(planned - aside, rows.counted)
    if np.any(rows.filtered) and (assigned > rows.counted).any():
        notes.append(
            f"The {truth}-source items that were never returned all count as unanswered, though "
            "⟦where⟧ might have left some of them out."
        )
    return assigned


def with_dropouts(
    study: Study, assigned: dict[str, int | None], enrolled: int | None, filtered_out: int
) -> Study:
    """Add those who enrolled and are not in the file. Those ``filtered_out`` are in it."""
    notes = list(study.notes)
    for truth, count in assigned.items():
        if count and truth not in study.arms:
            notes.append(f"⟦assigned_{truth}⟧ was not used: there are no {truth}-source items.")
    in_file = len(study.examiners) + filtered_out
    extra = (enrolled or in_file) - in_file
    if extra < 0:
        raise InputError(
            f"⟦enrolled⟧ {enrolled} is fewer than the {in_file:,} examiners in the file."
        )
    arms = {}
    for truth, arm in study.arms.items():
        if not arm.assigned.any():
            continue
        # Without a design, nothing says how many items they had.
        each = int(np.median(arm.assigned[arm.assigned > 0])) * arm.assigned_known
        if extra and each:
            notes.append(
                f"{counted(extra, 'enrolled examiner')} returned nothing; each counts as assigned "
                f"{counted(each, f'{truth}-source item')}."
            )
        arms[truth] = replace(
            arm,
            tally=np.pad(arm.tally, ((0, extra), (0, 0))),
            assigned=np.pad(arm.assigned, (0, extra), constant_values=each),
            dropped_out=np.pad(arm.dropped_out, (0, extra), constant_values=True),
        )
    if not arms:
        raise InputError("No examiner was assigned any item. Check the counts.")
    return replace(study, arms=arms, notes=tuple(notes), dropouts=extra if enrolled else None)
