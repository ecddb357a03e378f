"""Verbal scales for the strength of an LR. A label never stands without its number."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from probanda.arrays import Floats, Ints
from probanda.errors import InputError, choose

NEITHER = "no support for either proposition"
OWN = "the laboratory's own scale"
_DEGREE = re.compile(
    r"(?i)(.+) support|((?:\w+ly |very |quite |rather )*(?:slight|weak|limited|little|some|fair|low"
    r"|modest|moderate|medium|good|high|strong|substantial|considerable|extreme|overwhelming"
    r"|decisive)|grade \d+)"
)


@dataclass(frozen=True)
class VerbalScale:
    """``labels[i]`` runs from ``edges[i]`` to the next edge; below the first, there is none.

    An LR at an edge takes the weaker label, unless that edge is ``inclusive``.
    """

    name: str
    edges: tuple[float, ...]
    labels: tuple[str, ...]
    inclusive: tuple[bool, ...]

    def __post_init__(self) -> None:
        rising = all(a < b for a, b in pairwise((*self.edges, np.inf)))
        if not (self.edges and self.edges[0] >= 1 and rising and all(self.labels)):
            raise ValueError("a scale's edges do not rise from 1")
        if not len(self.edges) == len(self.labels) == len(self.inclusive):
            raise ValueError("a scale's labels do not match its edges")

    @property
    def title(self) -> str:
        """As it follows "on"."""
        return OWN if self.name == OWN else f"the scale of {self.name}"

    @property
    def log10_starts(self) -> Floats:
        """The log10 LR above which each label applies. An LR of 1 never has a label."""
        return np.maximum(np.log10(self.edges) + np.where(self.inclusive, -1e-9, 1e-9), 1e-9)

    def band(self, log10_lr: Floats) -> Ints:
        """0 for no support, and ±1, ±2, … for support for the same or for different sources."""
        return np.searchsorted(self.log10_starts, np.abs(log10_lr)) * np.sign(log10_lr).astype(int)

    def words(self, band: int) -> str:
        """A label that is no degree of support, such as "more probable", is quoted whole."""
        if band == 0:
            return NEITHER
        label = self.labels[abs(band) - 1]
        side = "the same source" if band > 0 else "different sources"
        if degree := _DEGREE.fullmatch(label):
            return f"{degree[1] or degree[2]} support for {side}"
        return f"“{label}”, in favour of {side}"

    @property
    def all_words(self) -> list[str]:
        """The words for each band, from the strongest for different sources upwards."""
        return [self.words(band) for band in range(-len(self.edges), len(self.edges) + 1)]

    def describe(self, log10_lr: Floats) -> list[str]:
        words = self.all_words
        return [words[place] for place in self.places(log10_lr).tolist()]

    def places(self, log10_lr: Floats) -> Ints:
        """Indices into ``all_words`` for the LRs as they are shown: two digits, towards 1."""
        strength = np.abs(log10_lr)
        unit = np.floor(strength) - 1
        shown = np.log10(np.floor(10 ** (strength - unit) + 1e-6)) + unit
        return self.band(shown * np.sign(log10_lr)) + len(self.edges)


def _published(name: str, bands: dict[float, str], inclusive: bool = False) -> VerbalScale:
    return VerbalScale(name, tuple(bands), tuple(bands.values()), (inclusive,) * len(bands))


_MIDDLE: dict[float, str] = {
    10: "moderate",
    100: "moderately strong",
    1e3: "strong",
    1e4: "very strong",
}
SCALES = {
    "evett": _published("Evett et al. 2000", {1: "limited", **_MIDDLE}),
    "enfsi": _published("ENFSI 2015", {2: "weak", **_MIDDLE, 1e6: "extremely strong"}),
    "marquis": _published(
        "Marquis et al. 2016",
        {1: "weak", 10: "moderate", 100: "strong", 1e3: "very strong", 1e4: "extremely strong"},
    ),
    "nordgaard": _published(
        "Nordgaard et al. 2012",
        {6: "grade 1", 100: "grade 2", 6000: "grade 3", 1e6: "grade 4"},
        inclusive=True,
    ),
}


def scale_named(scale: str) -> VerbalScale:
    """A published scale, or the laboratory's own, as in ``slight>1,fair>=30,strong>1000``."""
    written = scale.replace("≥", ">=")
    if ">" not in written:
        return SCALES[choose("scale", scale, SCALES)]
    labels, _, starts = zip(*(band.rpartition(">") for band in written.split(",")), strict=True)
    try:
        edges = tuple(float(start.removeprefix("=")) for start in starts)
        inclusive = tuple(start.startswith("=") for start in starts)
        return VerbalScale(OWN, edges, tuple(label.strip() for label in labels), inclusive)
    except ValueError:
        raise InputError(
            f"⟦scale⟧ {scale!r} must give each label with the LR at which it starts, rising from "
            "1 or more, as in 'slight>1,fair>=30,strong>1000'."
        ) from None
