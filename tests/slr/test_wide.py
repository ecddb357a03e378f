"""Spectra and embeddings, which are reduced before they are scored. All are simulated."""

from functools import cache

import numpy as np
import polars as pl
import pytest
from helpers import Page, measured, said
from matplotlib.figure import Figure

from benchmarks.inputs import binned, spectra
from probanda import InputError, plot, slr, tables
from probanda.slr.data.measurements import Measurements
from probanda.slr.data.reduction import Reduction
from probanda.slr.safeguards.gaps import Gaps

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
    assert set(where) == {"a narrow peak in 2381.65 to 2558.80"}


@pytest.mark.parametrize("points", [300, POINTS])
def test_a_peak_where_every_spectrum_was_flat_counts_too(points):
    old, new = (table(seed)[:, -points - 1 :] for seed in (0, 1))
    flat = old.columns[5]
    fitted = slr.fit(old.with_columns(pl.lit(0.0).alias(flat)))
    known = new.head(1).with_columns(pl.lit(0.0).alias(flat))
    usual, peaked = (
        fitted.evaluate(known=known, questioned=new[1].with_columns(pl.lit(h).alias(flat)))
        for h in (0.0, 3.0)
    )
    assert usual.log10_lr > 0 > peaked.log10_lr


@pytest.mark.parametrize("width", [1, 3, 8])
def test_a_higher_peak_never_gains_support_wherever_it_stands(width):
    lrs = []
    places = np.random.default_rng(width).integers(POINTS, size=(15, 1))
    peaks = np.exp(-(((np.arange(POINTS) - places) / width) ** 2) / 2)
    known, questioned = (table(1)[start:30:2].drop("source").to_numpy() for start in (0, 1))
    known, questioned = (
        each / np.linalg.norm(each, axis=1)[:, None] for each in (known, questioned)
    )
    peaks *= np.sign((peaks * (questioned - known)).sum(1, keepdims=True))
    for height in 0, 0.1, 0.5, 2, 1000:
        added = pl.DataFrame(height * peaks, table(1).columns[:-1]).with_columns(source=0)
        lrs.append(matches(system(), lambda rows, added=added: rows + added)[0])
    assert (np.maximum(lrs[1:], 0) <= np.maximum(lrs[:-1], 0) + np.log10(2)).all()
    assert np.max(lrs[3:]) < 0


@pytest.mark.parametrize("factor", [0, 1e-3, 1e3, -1])
def test_spectra_unlike_any_seen_get_no_support_even_against_themselves(factor):
    odd = table(1).head(1).with_columns(pl.exclude("source") * factor)
    found = system().evaluate(known=odd, questioned=odd)
    assert found.log10_lr <= 0
    assert found.outlying.all()


def test_wild_bins_do_not_blunt_the_bound_of_the_peaks():
    rng, source = np.random.default_rng(0), np.repeat(np.arange(100), 3)
    scatter = np.hstack([rng.standard_t(2, (300, 30)), rng.normal(size=(300, 5))])
    data = Measurements(scatter, source)
    apart, together = Gaps.fit(data, 5).stable, Gaps.fit(data, 0).stable
    assert (apart[-5:] < together[-5:] / 2).all()
    assert apart[:-5] == pytest.approx(together[:-5])


def test_each_feature_may_have_a_unit_of_its_own():
    units = 10.0 ** np.random.default_rng(0).integers(-3, 4, POINTS)

    def converted(rows):
        values = pl.DataFrame(rows.drop("source").to_numpy() * units, rows.columns[:-1])
        return values.with_columns(rows["source"])

    known, questioned = table(1).head(1), table(1).slice(1, 6)
    found = slr.fit(converted(table(0))).evaluate(
        known=converted(known), questioned=converted(questioned)
    )
    expected = system().evaluate(known=known, questioned=questioned)
    assert found.log10_lr == pytest.approx(expected.log10_lr, abs=1e-3)


def test_bins_are_narrow_where_sources_differ_and_relative_where_that_helps():
    rng, source = np.random.default_rng(0), np.repeat(np.arange(40), 3)
    values = 50 + rng.normal(size=(120, 3000))
    values[:, 1500:1600] += np.repeat(rng.normal(0, 5, (40, 20)), 5, axis=1)[source]
    names = [*map(str, range(3000))]
    steady = Reduction.fit(Measurements(values, source), names)
    assert set(range(1500, 1600, 5)) <= set(steady.starts)
    assert np.diff(steady.starts).max() > 20
    amounts = rng.lognormal(0, 0.3, (120, 1))
    scaled = Reduction.fit(Measurements(values * amounts, source), names)
    assert set(range(1500, 1600, 5)) <= set(scaled.starts[scaled.relative])
    own = rng.lognormal(0, 0.3, (40, 1))[source]
    assert len(Reduction.fit(Measurements(values * own, source), names).relative) == 0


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
    assert "The 1,200 features are weighed as" in said(system())


def test_a_statement_lays_the_spectra_over_each_other_and_compares_no_intervals(tmp_path):
    window, peak = table(2, 1, 4), table(1).columns[700]
    trace = window.tail(1).with_columns(pl.col(peak) + 3)
    found = system().evaluate(known=window.head(3), questioned=trace)
    text = (page := Page(found, tmp_path)).text
    assert "The mean of each side's items." in text
    assert page.value("Features").startswith("The 1,200 features are weighed as")
    assert "the score does not decide: the LR was lowered" in text
    assert "conventional comparison" not in text + said(found)
    assert not found.evidence[0].compared
    plot.overlay(found, ax := Figure().subplots())
    known, questioned, rest = ax.lines
    assert (known.get_label(), questioned.get_label()) == ("Known", "Questioned")
    assert known.get_ydata() == pytest.approx(window.head(3).drop("source").mean().row(0))
    assert rest.get_xdata()[rest.get_ydata().argmax()] == float(peak)
    plain = system().evaluate(known=window.head(3), questioned=window.tail(1))
    assert "does not decide" not in Page(plain, tmp_path).text


def test_a_case_is_read_as_instruments_and_spreadsheets_save_it(tmp_path):
    known, trace = table(1).head(1), table(1)[1].drop("source")
    expected = system().evaluate(known=known, questioned=trace).score
    for rename in (lambda name: f"{float(name):g}"), (lambda name: f"X{name}"):
        assert system().evaluate(known=known, questioned=trace.rename(rename)).score == expected
    path = tmp_path / "trace.csv"
    trace.select(pl.all() + 5).transpose(include_header=True).write_csv(path, include_header=False)
    found = system().evaluate(known=known, questioned=path, layout="transposed")
    assert found.evidence[0].features[9].questioned == pytest.approx(trace[0, 9] + 5)
    with pytest.raises(InputError, match=r"lacks 1,200 of the 1,200 features.* resample"):
        system().evaluate(known=known, questioned=trace.rename(lambda name: f"{name}5"))


def test_a_check_sees_a_shift_of_the_axis_and_no_drift_without_one():
    new = table(3, 30)
    assert "No feature has drifted." in said(system().check(new))
    shifted = new.with_columns(pl.DataFrame(np.roll(new[:, :-1], 3, 1), new.columns[:-1]))
    assert "have drifted" in said(system().check(shifted))


@pytest.mark.parametrize("sources", [12, 30])
def test_bins_do_not_follow_the_noise_of_the_sources_that_calibrate(sources):
    noise = pl.DataFrame(10 + np.random.default_rng(0).normal(size=(2 * sources + 80, 600)))
    noise = noise.with_columns(source=pl.int_range(pl.len()) // 2)
    fitted, new = slr.fit(noise.head(2 * sources)), noise.tail(80)
    found = fitted.evaluate(known=new.gather_every(2), questioned=new.gather_every(2, 1))
    same = found.known == found.questioned
    assert slr.cllr(found.log10_lr[same], found.log10_lr[~same]) < 1.05


def test_spectra_cost_no_more_than_when_binned():
    wide = slr.validate(table(0), test=table(1)).cllr.estimate
    narrow = slr.validate(binned(table(0), 100), test=binned(table(1), 100)).cllr.estimate
    assert wide < narrow


def test_embeddings_without_any_structure_stay_calibrated():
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


@pytest.mark.parametrize(
    "form",
    [{}, {"separator": ";", "decimal_comma": True}, {"separator": "\t", "float_precision": 3}],
)
def test_a_wide_file_is_read_whatever_its_decimal_mark_and_a_bad_cell_is_named(form, tmp_path):
    rows = measured(8, 2, np.random.default_rng(0), 120).with_columns(
        (pl.exclude("source") + 50).round(3)
    )
    rows = rows.with_columns(x7=(pl.col("x7") * 100).cast(int))
    path = tmp_path / "wide.csv"
    rows.write_csv(path, **form)
    names = rows.drop("source").columns
    table = tables.read(path).with_numbers(names)
    assert table.frame.dtypes.count(pl.Float64) > 110
    read = np.column_stack([table.numbers(name) for name in names])
    assert read == pytest.approx(rows[names].to_numpy(), abs=1e-9)
    odd = '"1.339"' if form.get("decimal_comma") else '"1,339"'
    path.write_text(rows.with_columns(x7=pl.lit("ODD")).write_csv(**form).replace("ODD", odd))
    with pytest.raises(InputError, match=r"row 2, column 'x7': '1.339' is ambiguous"):
        slr.fit(path, scorer="euclidean")


@pytest.mark.parametrize("features", [20, 150])
def test_other_columns_do_not_settle_what_one_column_leaves_ambiguous(features, tmp_path):
    counts, path = np.random.default_rng(0).integers(700, 1400, (20, features)), tmp_path / "a.csv"

    def fitted(cell, last):
        rows = [[f"s{i // 2}", *map(cell, row), last(i)] for i, row in enumerate(counts)]
        header = ["source", *(f"x{i}" for i in range(features)), "last"]
        path.write_text("\n".join("\t".join(row) for row in [header, *rows]))
        return slr.fit(path, scorer="euclidean")

    def with_commas(count):
        return str(count / 100).replace(".", ",")

    with pytest.raises(InputError, match=r"column 'x0'.* is ambiguous"):
        fitted(lambda count: f"{count:,}".replace(",", "."), lambda _: "20240105")
    with pytest.raises(InputError, match=r"column 'last'.* is ambiguous"):
        fitted(with_commas, lambda i: "<1.000" if i == 3 else f"2.{200 + i * i % 17}")
    read = fitted(with_commas, lambda i: "<1,000" if i == 3 else f"2,{200 + i * i % 17}")
    assert read.background.logs.undo(read.background.at(0.5))[-1] == pytest.approx(2.2, abs=0.1)
