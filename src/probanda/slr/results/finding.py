"""One case's result, and the sentences that go with its LR."""

import math
from dataclasses import dataclass

from probanda.constructions import CONSTRUCTIONS
from probanda.slr.results.guarantees import Guarantee
from probanda.wording import percent, ratio


@dataclass(frozen=True, kw_only=True)
class Finding:
    """``misleading_rate`` is how often the other proposition gave an LR this strong, in ``basis``.

    ``outlying`` maps ``known``, ``questioned`` or ``comparison`` to its features that lie far
    outside the system's data. Where several comparisons were made, ``chance_among_all`` is that of
    at least one LR this high if no pair shares a source.
    """

    known: str | None
    questioned: str | None
    score: float
    log10_lr: float
    low: float
    high: float
    limited: bool
    open_ended: bool
    outside: bool
    atypical: bool
    lowered: bool
    outlying: dict[str, str]
    differs_in: str | None
    verbal: str
    construction: str
    guarantee: Guarantee | None
    misleading_rate: float
    misleading_upper: float
    basis: str
    chance_among_all: float | None
    chance_among_all_upper: float | None

    @property
    def caution(self) -> str:
        """What the safeguards found, if anything."""
        sentences = []
        for side, features in self.outlying.items():
            where = "This comparison lies far outside the system's data"
            if side != "comparison":
                where = f"The {side} item {getattr(self, side)!r} lies far outside the population"
            sentences.append(f"{where} in: {features}.")
        if self.outlying:
            sentences.append("Check the values and their units.")
        if self.differs_in:
            sentences.append(
                f"The items differ in {self.differs_in} by an amount that is rare within one "
                "source, and the LR allows for that."
            )
        elif self.lowered:
            sentences.append(
                "The items are rarer than the population can show, so the LR was lowered to "
                "about that of two items within it that are as alike."
            )
        return " ".join(sentences)

    @property
    def statement(self) -> str:
        """The guarantee with its conditions, and the rate of misleading evidence."""
        if self.atypical:
            return f"{self.caution} The system has no experience of such input, and gives no LR."
        return " ".join(filter(None, [self.caution, self._bound(), self._misleading()]))

    def _bound(self) -> str:
        if holds := self.guarantee:
            same = holds.inequality == 1
            bound = ratio(holds.log10_bound, math.floor if same else math.ceil)
            condition, other = ("do", "do not") if same else ("do not", "do")
            return (
                f"If the items {condition} share a source, and the system is calibrated, the ideal "
                f"{holds.ideal_lr} LR is at {'least' if same else 'most'} {bound} with probability "
                f"at least {holds.probability:.0%}. That says nothing if they {other}."
            )
        if self.construction == "unknown":
            return "No bound on the ideal LR is quoted, as it is not known how scores were paired."
        if CONSTRUCTIONS[self.construction].bounds is None:
            return f"No bound on the ideal LR is proved for the {self.construction} construction."
        return ""

    def _misleading(self) -> str:
        if self.log10_lr == 0:
            return ""
        if self.construction == "general-match" and self.log10_lr > 0:
            return (
                "Its different-source comparisons are of random pairs, so they do not show how "
                "often this source would give misleading evidence."
            )
        other, side = ("different-source", "high") if self.log10_lr > 0 else ("same-source", "low")
        seen = percent(self.misleading_rate, math.ceil) if self.misleading_rate else "none"
        return (
            f"Of the {other} comparisons in the {self.basis}, {seen} gave an LR this {side}; the "
            "rate of such misleading evidence is at most "
            f"{percent(self.misleading_upper, math.ceil)}, with 95% confidence."
        )
