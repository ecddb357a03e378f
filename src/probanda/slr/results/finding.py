"""One case's result, and the sentences that go with its LR."""

import math
from dataclasses import dataclass

from probanda.constructions import CONSTRUCTIONS
from probanda.sentences import Sentences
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
    non_detects: str | None
    verbal: str
    construction: str
    guarantee: Guarantee | None
    misleading_rate: float
    misleading_upper: float
    basis: str
    chance_among_all: float | None
    chance_among_all_upper: float | None

    @property
    def has_interval(self) -> bool:
        return not (self.atypical or self.lowered or self.non_detects)

    @property
    def statement(self) -> str:
        """The cautions, the guarantee with its conditions, and the rate of misleading evidence."""
        words = Sentences()
        return " ".join(filter(None, [self.caution(words), self.assurance(words)]))

    def caution(self, words: Sentences) -> str:
        """What the safeguards found, if anything."""
        sentences = [
            words(f"{side}_outlying", item=repr(getattr(self, side, "")), features=features)
            for side, features in self.outlying.items()
        ]
        if self.outlying:
            sentences.append(words("check_units"))
        if self.differs_in:
            sentences.append(words("differs", feature=self.differs_in))
        elif self.lowered:
            sentences.append(words("rare"))
        if self.non_detects and not self.atypical:
            sentences.append(words("non_detects", features=self.non_detects))
        return " ".join(sentences)

    def assurance(self, words: Sentences) -> str:
        if self.atypical:
            return words("no_experience")
        return " ".join(filter(None, [self._bound(words), self._misleading(words)]))

    def _bound(self, words: Sentences) -> str:
        if holds := self.guarantee:
            same = holds.inequality == 1
            return words(
                "bound_same" if same else "bound_different",
                kind=holds.ideal_lr,
                bound=words.number(ratio(holds.log10_bound, math.floor if same else math.ceil)),
                probability=f"{holds.probability:.0%}",
            )
        if self.construction == "unknown":
            return words("bound_unknown")
        if CONSTRUCTIONS[self.construction].bounds is None:
            return words("bound_unproved", kind=self.construction)
        return ""

    def _misleading(self, words: Sentences) -> str:
        if self.log10_lr == 0:
            return ""
        if self.construction == "general-match" and self.log10_lr > 0:
            return words("misleading_unknown")
        seen = words.number(percent(self.misleading_rate, math.ceil))
        return words(
            "misleading_high" if self.log10_lr > 0 else "misleading_low",
            data=self.basis,
            rate=seen if self.misleading_rate else words("none"),
            bound=words.number(percent(self.misleading_upper, math.ceil)),
        )
