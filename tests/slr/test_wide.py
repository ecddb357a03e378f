"""Spectra and embeddings, which are reduced before they are scored. All are simulated."""

from functools import cache

import numpy as np
import polars as pl
import pytest
from helpers import Page, measured, said

from benchmarks.inputs import binned, spectra
from probanda import InputError, slr
from probanda.slr.data.reduction import Reduction

POINTS, NOISE = 1200, 0.05


@cache
def table(seed, sources=60, replicates=2):
    return spectra(sources, replicates, POINTS, seed, NOISE)


@cache
def system():
    return slr.fit(table(0))


def matches(fitted, change=lambda rows: rows):
    known, questioned = table(1).gather_every(2), table(1).gather_every(2, 1)
    found = fitted.evaluate(known=known.head(15), questioned=change(questioned.head(15)))
    same = found.known == found.questioned
    return found.log10_lr[same], found.differs_in[same]


@pytest.mark.parametrize("sign", [1, -1])
def test_one_narrow_peak_counts_against_the_same_source(sign):
    assert np.median(matches(system())[0]) > 0.5
    peak = table(1).columns[700]
    lrs, where = matches(system(), lambda rows: rows.with_columns(pl.col(peak) + sign * 40 * NOISE))
    assert lrs.max() < 0
    assert set(where) == {"a narrow peak in 2201.50 to 2558.80"}


def test_a_peak_where_every_spectrum_was_flat_counts_too():
    flat = table(0).columns[5]
    fitted = slr.fit(table(0).with_columns(pl.lit(0.0).alias(flat)))
    known = table(1).head(1).with_columns(pl.lit(0.0).alias(flat))
    usual, peaked = (
        fitted.evaluate(known=known, questioned=table(1)[1].with_columns(pl.lit(h).alias(flat)))
        for h in (0.0, 3.0)
    )
    assert usual.log10_lr > 0 > peaked.log10_lr


def test_no_reduction_sees_the_sources_that_it_is_tested_on(monkeypatch):
    fit, seen = Reduction.fit, []
    monkeypatch.setattr(
        Reduction, "fit", lambda data, names: seen.append(len(data.sources)) or fit(data, names)
    )
    assert slr.validate(table(0), folds=2, jobs=1).passed
    assert seen == [30] * (len(seen) - 1) + [60]


def test_the_model_keeps_its_reduction_and_the_file_may_be_in_any_order(tmp_path):
    expected = matches(system())[0]
    assert matches(slr.load(system().to_bytes()))[0].tolist() == expected.tolist()
    shuffled = table(0).select(reversed(table(0).columns)).sample(fraction=1, shuffle=True, seed=0)
    shuffled.write_csv(tmp_path / "spectra.csv", separator=";")
    assert matches(slr.fit(tmp_path / "spectra.csv"))[0] == pytest.approx(expected, abs=1e-3)
    found = system().evaluate(known=table(1).head(1), questioned=table(1)[1])
    assert "the 40 largest differences of 1200 features" in Page(found, tmp_path).text
    assert "The 1,200 features are weighed as" in said(system())


def test_spectra_cost_no_more_than_when_binned():
    wide = slr.validate(table(0), test=table(1)).cllr.estimate
    narrow = slr.validate(binned(table(0), 100), test=binned(table(1), 100)).cllr.estimate
    assert wide < narrow


def test_embeddings_without_any_structure_stay_calibrated():
    """Components that fit only their own sources would make new sources look alike."""
    fitted, new = (measured(60, 2, np.random.default_rng(s), 600, 0.8) for s in (0, 1))
    result = slr.validate(fitted, test=new)
    assert result.passed
    assert result.cllr.estimate < result.cllr_min.estimate + 0.08 < 0.2


def test_a_specific_source_and_what_is_refused():
    window = table(2, 2, 7)
    found = slr.case(known=window.head(6), questioned=window.slice(6, 2), population=table(0))
    assert found.log10_lr[0] > 0 > found.log10_lr[1]
    with pytest.raises(InputError, match="Your own scorer: 1,200 features is past the limit"):
        slr.fit(table(0), scorer=lambda x, y: abs(x - y).sum(1))
    hidden = window.head(1).with_columns(pl.lit("<0.1").alias(window.columns[0]))
    with pytest.raises(InputError, match="no non-detects"):
        system().evaluate(known=window.head(1), questioned=hidden)
