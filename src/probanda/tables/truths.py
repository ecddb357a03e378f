"""The field's usual words for ground truth."""

from collections.abc import Mapping

from probanda.tables.header import key

TRUTH_COLUMNS = ("truth", "ground_truth", "mating", "mated", "hypothesis", "same_source")

TRUTHS = {
    "same": "same, same source, mated, mates, mate, M, KM, Hp, target, genuine, true, 1, 1.0",
    "different": (
        "different, different source, different sources, nonmated, nonmates, nonmate, N, KNM, "
        "Hd, nontarget, impostor, false, 0, 0.0"
    ),
}


def by_key(spellings: Mapping[str, str]) -> dict[str, str]:
    return {key(label): meaning for meaning, text in spellings.items() for label in text.split(",")}
