"""The sentences and labels of a case statement, which a laboratory may put in its own words."""

import string
from collections.abc import Mapping
from dataclasses import dataclass, field

from probanda.errors import InputError, listing, unknown

ENGLISH = {
    "title": "Case statement",
    "draft": "DRAFT: the method has not been validated",
    "draft_failed": "DRAFT: the method failed its validation",
    "page": "Page {page} of {pages}",
    "figure": "Figure",
    "finding": "Finding",
    "detail": "Detail",
    "limits": "Assumptions and limits",
    "notes": "Notes on this input",
    "reproducing": "Reproducing this report",
    "procedure": "This procedure gives the inputs, the options and each input's SHA-256 "
    "fingerprint. Saved as a file beside the inputs, it lets Probanda repeat the analysis.",
    # The particulars.
    "not_stated": "not stated",
    "case": "Case",
    "laboratory": "Laboratory",
    "known_exhibit": "Known exhibit",
    "questioned_exhibit": "Questioned exhibit",
    "prosecution": "Prosecution's proposition (same source)",
    "defence": "Defence's proposition (different sources)",
    "population": "Relevant population",
    "author": "Author",
    "reviewer": "Reviewer",
    "signature": "Signature",
    "date": "Date",
    # The conclusion.
    "failed": "This system FAILED its validation. Do not rely on its LRs.",
    "highest": "This is the highest LR of {comparisons} comparisons.",
    "one_by_one": "Each comparison is reported by itself. Their LRs must not be multiplied.",
    "pair": "Known {known} against questioned {questioned}",
    "score": "Score {score}",
    "result": "{comparison}: likelihood ratio (LR) {lr}, 95% interval {interval}.",
    "result_alone": "{comparison}: likelihood ratio (LR) {lr}.",
    "no_result": "{comparison}: no LR can be given.",
    "between": "{low} to {high}",
    "or_more": "{low} or more",
    "or_less": "{high} or less",
    "open": "open at both ends",
    "capped": "It is capped at what the system's data can support.",
    "same_source": "the items have the same source",
    "different_sources": "the items have different sources",
    "meaning_same": "The findings are about {lr} times as probable if the items have the same "
    "source as if they have different sources.",
    "meaning_different": "The findings are about {lr} times as probable if the items have "
    "different sources as if they have the same source.",
    "meaning_stated": "The findings are about {lr} times as probable if “{supported}” is true as "
    "if “{other}” is true.",
    "meaning_neither": "The findings are about equally probable under the two propositions.",
    "verbal": "On {scale}, this is {support}.",
    "support_same": "{verbal}",
    "support_different": "{verbal}",
    "support_neither": "{verbal}",
    "unsure": "As the interval includes 1, even its direction is uncertain.",
    "not_odds": "The LR weighs the findings. It does not say how probable either proposition is: "
    "that depends on the other evidence too, and is for the court.",
    # Cautions.
    "known_outlying": "The known item {item} lies far outside the population in: {features}.",
    "questioned_outlying": "The questioned item {item} lies far outside the population in: "
    "{features}.",
    "comparison_outlying": "This comparison lies far outside the system's data in: {features}.",
    "check_units": "Check the values and their units.",
    "differs": "The items differ in {feature} by an amount that is rare within one source, and "
    "the LR allows for that.",
    "rare": "The items are rarer than the population can show, so the LR was lowered to about "
    "that of two items within it that are as alike.",
    "non_detects": "Some values of {features} lay below the limit of detection. The LR is the "
    "weaker of those with such values close to the other item's and apart from it.",
    "no_experience": "The system has no experience of such input, and gives no LR.",
    # The measurements.
    "measurements": "The measurements",
    "items": "Known items: {known}. Questioned items: {questioned}.",
    "table_of_features": "The difference is in standard deviations within a source. A place is "
    "the share of the population with a lower value. The sign < marks a non-detect.",
    "largest": "These are the {shown} largest differences of {features} features.",
    "feature": "Feature",
    "value": "Value",
    "known_mean": "Known mean",
    "known_sd": "Known SD",
    "questioned": "Questioned",
    "known": "Known",
    "difference": "Difference",
    "places": "Place: known, questioned",
    "interval": "Interval",
    "inside": "inside",
    "outside": "OUTSIDE",
    "not_compared": "not compared",
    "figure_of_features": "Left: how far the questioned item lies from the known one in each "
    "feature. Right: where the two lie in the population.",
    "figure_of_spectra": "The mean of each side's items. Below them is what remains of the "
    "questioned one when the known one, brought to the same size, is taken away.",
    "intervals_agree": "By the conventional comparison (known mean ± {sds} SD), the items are "
    "indistinguishable.",
    "intervals_differ": "By the conventional comparison (known mean ± {sds} SD), the items "
    "differ in: {features}.",
    "intervals_skipped": "That leaves out {features}, for non-detects.",
    "intervals_floor": "There the SD was raised to {floor} of the mean for: {features}.",
    "intervals_missing": "The conventional comparison by intervals was not made, as it needs "
    "several known items and detected values.",
    "intervals_disagree": "That comparison and the LR disagree. The LR does not depend on it.",
    # The guarantee, and misleading evidence.
    "guarantee": "What the LR guarantees, and how often it misleads",
    "bound_same": "If the items do share a source, and the system is calibrated, the ideal {kind} "
    "LR is at least {bound} with probability at least {probability}. That says nothing if they "
    "do not.",
    "bound_different": "If the items do not share a source, and the system is calibrated, the "
    "ideal {kind} LR is at most {bound} with probability at least {probability}. That says "
    "nothing if they do.",
    "bound_unknown": "No bound on the ideal LR is quoted, as it is not known how scores were "
    "paired.",
    "bound_unproved": "No bound on the ideal LR is proved for the {kind} construction.",
    "misleading_high": "Of the different-source comparisons in the {data}, {rate} gave an LR this "
    "high; the rate of such misleading evidence is at most {bound}, with 95% confidence.",
    "misleading_low": "Of the same-source comparisons in the {data}, {rate} gave an LR this low; "
    "the rate of such misleading evidence is at most {bound}, with 95% confidence.",
    "misleading_unknown": "Its different-source comparisons are of random pairs, so they do not "
    "show how often this source would give misleading evidence.",
    "none": "none",
    "search": "Each LR is for its pair alone. If none of the {comparisons} pairs shared a source, "
    "the chance of at least one LR of {lr} or more among them would be {chance}; {bound}.",
    "chance_about": "about {chance}",
    "chance_unseen": "too small to have been seen",
    "chance_at_most": "it is at most {chance}",
    "chance_unbounded": "the data cannot rule out that it is near certain",
    "figure_of_scores": "Where this case falls among comparisons whose truth is known. The LR "
    "reflects how much more often one kind of comparison gives such a score than the other.",
    "figure_lowered": "In this case the score does not decide: the LR was lowered, for the reason "
    "given in the finding.",
    # The limits.
    "limit_score": "The LR is score-based: it weighs a summary of how alike the items are, and can "
    "differ much from the ideal LR, which would weigh every measurement.",
    "limit_population": "It holds only if the calibration data represent the relevant population, "
    "and were obtained under conditions like those of this case.",
    "limit_interval": "The interval covers the uncertainty from having few sources. It does not "
    "cover mistakes in handling or measuring the items, nor how or when they came to be where "
    "they were.",
    "limit_rounding": "LRs are rounded towards 1, and intervals outwards.",
    "limit_guideline": "This statement is structured after the ENFSI guideline for evaluative "
    "reporting (2015).",
}
# These hold English words, so another language may do without them.
_OPTIONAL = {"scale", "verbal", "kind", "data"}
_EXTRA = {"support_same": {"label"}, "support_different": {"label"}}


@dataclass(frozen=True)
class Sentences:
    """English, but for those in ``own``."""

    own: Mapping[str, str] = field(default_factory=dict)
    language: str = "en"
    decimal_mark: str = "."

    def __post_init__(self) -> None:
        for name, sentence in self.own.items():
            if name not in ENGLISH:
                raise unknown("sentence", name, ENGLISH)
            _check(name, sentence)

    def __call__(self, name: str, /, **values: object) -> str:
        return self.own.get(name, ENGLISH[name]).format(**values)

    def number(self, english: str) -> str:
        """Much of the world reads 1,100 as a little over one, so there a space groups digits."""
        if self.language.startswith("en") and self.decimal_mark == ".":
            return english
        return english.replace(",", "\u00a0").replace(".", self.decimal_mark)


def _check(name: str, sentence: str) -> None:
    usual = _placeholders(name, ENGLISH[name])
    found, allowed = _placeholders(name, sentence), usual | _EXTRA.get(name, set())
    if not sentence.strip():
        raise InputError(f"The sentence {name!r} is blank.")
    if strange := found - allowed:
        raise InputError(
            f"The sentence {name!r} has the unknown placeholder {_braced(strange)}. It may have: "
            f"{_braced(allowed) or 'none'}."
        )
    if dropped := usual - _OPTIONAL - found:
        raise InputError(f"The sentence {name!r} must keep {_braced(dropped)}.")


def _placeholders(name: str, sentence: str) -> set[str]:
    """One with a format, which could cut a number short, counts as another."""
    try:
        parts = list(string.Formatter().parse(sentence))
    except ValueError:
        raise InputError(f"The sentence {name!r} has a brace without its partner.") from None
    return {
        slot + (f"!{conversion}" if conversion else "") + (f":{form}" if form else "")
        for _, slot, form, conversion in parts
        if slot is not None
    }


def _braced(names: set[str]) -> str:
    return listing(f"{{{name}}}" for name in sorted(names))
