"""The names that the columns of a study usually have."""

from probanda.tables import labels

EXAMINER = ("examiner", "examiner_id", "participant", "anonid", "participant (anonid)")
ITEM = ("item", "item_id", "pair_id", "packet_id")
DECISION = ("decision", "conclusion", "compare_value")
COUNT = ("count", "number")
HEADINGS = (*EXAMINER, *ITEM, *labels.TRUTH_COLUMNS, *DECISION, *COUNT, "assigned", "errors")
