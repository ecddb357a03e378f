"""Evaluating measurements with a system, and the specific-source analysis."""

import numpy as np
import polars as pl
import pytest
from helpers import items, measured

from probanda import InputError, slr
from probanda.slr.data.measurements import ItemPairs
from probanda.slr.scorers.simple import Distance
from probanda.slr.weighing import matching, specific

POPULATION = measured(150, 4, np.random.default_rng(0))
KNOWN = items(np.random.default_rng(1).normal(0.5, 0.3, (25, 3)), "suspect")
TRACES = items(np.array([[0.5, 0.55, 0.45], [-1, 1.5, -0.5], [40, 40, 40]]), ["a", "b", "c"])


@pytest.fixture(scope="module")
def system():
    return slr.fit(POPULATION, scorer="two-level")


def test_each_case_uses_the_calibration_for_its_replicate_counts(system):
    assert system.sizes == ((1, 1), (2, 1), (2, 2), (3, 1))
    for known, questioned, index in (1, 1, 0), (1, 2, 1), (2, 2, 2), (3, 1, 3):
        found = system.evaluate(known=KNOWN.head(known), questioned=KNOWN.tail(questioned))
        assert found.calibration.tolist() == [index]
        assert found.log10_lr == system.calibrations[index].calibrator(found.score)


def test_counts_past_those_calibrated_get_the_weaker_of_two_lrs(system):
    known, calibration, kinds = KNOWN.head(4), system.calibrations[3], set()
    for shift in np.linspace(0, 0.8, 17):
        trace = TRACES.head(1).with_columns(pl.col("x0") + shift)
        found = system.evaluate(known=known, questioned=trace)
        subsets = [known.with_row_index().filter(pl.col("index") != i) for i in range(4)]
        mean = np.mean([system.evaluate(known=each, questioned=trace).log10_lr for each in subsets])
        x, y = (each.drop("source").to_numpy().mean(0)[None] for each in (known, trace))
        whole = calibration.calibrator(system.scorer(ItemPairs.crossed(x, y, (4, 1))))[0]
        assert found.log10_lr[0] == pytest.approx(np.median([mean, whole, 0]))
        kinds.add(abs(whole) < abs(mean))
    assert kinds == {True, False}
    assert any("conservative" in note for note in found.notes)


def test_a_trace_far_from_everything_still_excludes_a_typical_source(system):
    (finding,) = system.evaluate(known=KNOWN.head(1), questioned=TRACES.tail(1)).findings()
    assert (finding.log10_lr, finding.atypical) == (
        system.calibrations[0].calibrator.limits[0],
        False,
    )


def test_rows_of_several_sources_are_not_pooled_silently(system):
    mixed = TRACES.head(2).rename({"source": "Sample"})
    with pytest.raises(InputError, match="differ as much as different sources"):
        system.evaluate(known=KNOWN, questioned=mixed)
    assert len(system.evaluate(known=KNOWN, questioned=mixed, source="sample")) == 2
    found = system.evaluate(known=KNOWN, questioned=mixed.with_columns(source=pl.lit("both")))
    assert any("1 questioned source differ" in note for note in found.notes)
    assert not any("known source differ" in note for note in found.notes)


def test_copied_rows_add_no_evidence_and_a_sample_against_itself_is_noted():
    case = {"questioned": KNOWN.head(1), "population": POPULATION, "scorer": "squared"}
    once, often = (slr.case(known=pl.concat([KNOWN.head(3)] * n), **case) for n in (1, 10))
    assert (often.low, often.high) == (once.low, once.high)
    assert any("identical to a known row: 1" in note for note in once.notes)


def test_sources_that_match_the_trace_stay_in_the_population():
    twins = items(np.tile(TRACES.drop("source").row(0), (10, 1)), np.arange(1000, 1010))
    found = slr.case(
        known=KNOWN,
        questioned=TRACES.head(1),
        population=pl.concat([POPULATION, twins]),
        scorer="squared",
    )
    assert found.calibrations[0].support == (25, 160)


def test_the_case_is_calibrated_on_sources_that_its_scorer_never_saw(monkeypatch):
    checked, different = [], specific.SpecificSource._different

    def watched(self, scorer, unseen, *rest):
        seen = self.population.only(np.setdiff1d(self.population.sources, unseen))
        checked.append(np.allclose(scorer.axes, Distance.mahalanobis(seen).axes))
        return different(self, scorer, unseen, *rest)

    monkeypatch.setattr(specific.SpecificSource, "_different", watched)
    slr.case(known=KNOWN, questioned=TRACES, population=POPULATION, scorer="mahalanobis")
    assert len(checked) >= 5
    assert all(checked)


def test_alike_items_far_from_the_population_get_no_confident_lr(system):
    (finding,) = system.evaluate(known=TRACES.tail(1), questioned=TRACES.tail(1)).findings()
    assert (finding.log10_lr, finding.atypical, finding.guarantee) == (0, True, None)


def test_blocks_and_top_give_what_single_comparisons_give(system, monkeypatch):
    rng = np.random.default_rng(2)
    known, traces = measured(30, 2, rng).slice(1), measured(7, 1, rng)
    whole = system.evaluate(known=known, questioned=traces)
    for index in 0, 45, 209:
        one = (
            known.filter(source=int(whole.known[index])),
            traces.filter(source=int(whole.questioned[index])),
        )
        assert system.evaluate(known=one[0], questioned=one[1]).log10_lr[0] == pytest.approx(
            whole.log10_lr[index]
        )
    monkeypatch.setattr(matching, "BLOCK", 6)
    assert system.evaluate(known=known, questioned=traces).log10_lr == pytest.approx(whole.log10_lr)
    best = system.evaluate(known=known, questioned=traces, top=3)
    assert best.log10_lr == pytest.approx(np.sort(whole.log10_lr)[:-4:-1])


@pytest.mark.parametrize(
    ("construction", "bounded"),
    [
        ("specific-source", True),
        ("anchored", True),
        ("trace-anchored", False),
        ("general-match", False),
    ],
)
def test_each_construction_claims_only_its_own_guarantee(construction, bounded):
    result = slr.case(
        known=items(np.random.default_rng(1).normal(0.5, 0.3, (100, 3)), "suspect"),
        questioned=TRACES,
        population=measured(600, 3, np.random.default_rng(0), between=3),
        construction=construction,
        scorer="mahalanobis",
    )
    alike, unlike, far = result.findings()
    assert alike.construction == construction
    assert unlike.log10_lr < 0 < alike.low
    assert far.log10_lr <= unlike.log10_lr
    if bounded:
        assert (alike.guarantee.ideal_lr, alike.guarantee.inequality) == ("specific-source", 1)
    else:
        assert alike.guarantee is None
        assert "No bound on the ideal LR is proved" in alike.statement
    assert ("with 95% confidence" in alike.statement) == (construction != "general-match")


def test_few_known_samples_give_weak_limits_and_say_so():
    found = slr.case(known=KNOWN.head(4), questioned=TRACES.head(2), population=POPULATION)
    assert -np.log10(5) <= found.log10_lr[1] < 0 < found.log10_lr[0]
    assert any("Only 4 known samples" in note and "below 1/5 " in note for note in found.notes)
    with pytest.raises(InputError, match="at least 3 known samples"):
        slr.case(known=KNOWN.head(2), questioned=TRACES, population=POPULATION)


def test_the_suspect_is_no_part_of_the_population():
    found = slr.case(
        known=POPULATION.head(4), questioned=TRACES, population=POPULATION, scorer="euclidean"
    )
    assert found.calibrations[0].support == (4, 149)


@pytest.mark.parametrize("top", [1, 7, 400])
def test_a_search_finds_the_highest_of_all_lrs(system, top):
    """The items are spread widely, so that the safeguards lower and withhold many."""
    rng = np.random.default_rng(top)
    case = {side: measured(60, 1, rng, between=2.5) for side in ("known", "questioned")}
    every = system.evaluate(**case)
    assert every.lowered.any()
    assert every.atypical.any()
    expected = np.sort(every.log10_lr)[::-1][:top]
    assert system.evaluate(**case, top=top).log10_lr == pytest.approx(expected)
