"""What the user says about a study's file, and the names that its columns usually have."""

from dataclasses import dataclass

from probanda.tables import labels

EXAMINER = ("examiner", "examiner_id", "participant", "anonid", "participant (anonid)")
ITEM = ("item", "item_id", "pair_id", "packet_id")
DECISION = ("decision", "conclusion", "compare_value")
COUNT = ("count", "number")
HEADINGS = (*EXAMINER, *ITEM, *labels.TRUTH_COLUMNS, *DECISION, *COUNT, "assigned", "errors")


@dataclass(frozen=True, kw_only=True)
class Layout:
    examiner: str | None
    item: str | None
    truth: str | None
    decision: str | None
    count: str | None
    order: str | None
    meanings: list[str]
    levels: list[str]
    by: list[str]
    error_type: str | None
    assigned: dict[str, int | None]
    enrolled: int | None

    @property
    def roles(self) -> list[list[str]]:
        """The columns on which a key may be joined."""
        return [[*filter(None, [self.item]), *ITEM], [*filter(None, [self.examiner]), *EXAMINER]]
