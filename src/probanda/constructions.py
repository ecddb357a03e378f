"""The ways of pairing items to get same-source and different-source scores."""

from typing import NamedTuple


class Construction(NamedTuple):
    """``bounds`` is the ideal LR of which an SLR so made guarantees something, if there is one."""

    description: str
    bounds: str | None
    for_one_source: bool


CONSTRUCTIONS = {
    "specific-source": Construction(
        "Known samples were compared with each other, and with the population.",
        bounds="specific-source",
        for_one_source=True,
    ),
    "anchored": Construction(
        "The known set was compared with each of its own samples, and with the population.",
        bounds="specific-source",
        for_one_source=True,
    ),
    "trace-anchored": Construction(
        "Known samples were compared together, and the trace with the population.",
        bounds=None,
        for_one_source=True,
    ),
    "general-match": Construction(
        "Known samples were compared with each other, and population items likewise.",
        bounds=None,
        for_one_source=True,
    ),
    "common-source": Construction(
        "Items were compared within and across the population's sources.",
        bounds="common-source",
        for_one_source=False,
    ),
    "unknown": Construction(
        "It is not known how the scores were paired.", bounds=None, for_one_source=False
    ),
}
