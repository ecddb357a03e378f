"""Saved models open unchanged in every later release. Never edit or replace a file in ``saved``."""

import contextlib
import gzip
import json
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import all_pairs, items, measured
from hypothesis import given, settings
from hypothesis import strategies as st

from probanda import InputError, capacity, slr
from probanda.slr.io import model_file, schema

SAVED = Path(__file__).parent / "saved"
EXPECTED = {
    name: expected
    for path in sorted(SAVED.glob("expected*.json"))
    for name, expected in json.loads(path.read_text()).items()
}
MEASURED = [name for name in EXPECTED if name.startswith("v1-measurements")]


def unpacked(name, folder):
    path = folder / "model.json"
    path.write_bytes(gzip.decompress((SAVED / f"{name}.json.gz").read_bytes()))
    return path


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_model_opens_whole_and_gives_its_lrs(name, tmp_path):
    path = unpacked(name, tmp_path)
    system = slr.load(path)
    found = system.evaluate(**EXPECTED[name]["case"]).to_dict()["results"]
    for field, values in EXPECTED[name]["results"].items():
        assert [each[field] for each in found] == pytest.approx(values, abs=1e-5)
    system.save(tmp_path / "again.json")
    again = slr.load(tmp_path / "again.json")
    assert again.evaluate(**EXPECTED[name]["case"]).to_dict()["results"] == found
    assert again.first_format == int(name[1])
    old, new = (json.loads(p.read_bytes())["model"] for p in (path, tmp_path / "again.json"))
    assert not Counter(leaves(old)) - Counter(leaves(new)) - Counter(["item-views"])
    assert old == new or name.startswith("v1")


def leaves(data):
    if isinstance(data, dict | list):
        for each in data.values() if isinstance(data, dict) else data:
            yield from leaves(each)
    elif data is not None:
        yield data


@pytest.mark.parametrize("name", MEASURED)
def test_format_1_gains_the_safeguards_and_says_so(name, tmp_path):
    system = slr.load(unpacked(name, tmp_path))
    known = items(np.array([[0.1, 0.2]]), "window")
    traces = items(np.array([[0.1, 0.2], [0.1, 30], [-300, 0.2]]), list("abc"))
    found = system.evaluate(known=known, questioned=traces)
    assert found.log10_lr[0] >= 0 >= max(found.log10_lr[1:])
    assert [each.differs_in for each in found.findings()] == [None, "x1", "x0"]
    far = items(np.array([[40.0, 0.2]]), "far")
    (finding,) = system.evaluate(known=far, questioned=far).findings()
    assert (finding.log10_lr, finding.outlying) == (0, {"known": "x0", "questioned": "x0"})
    text = " ".join(str(system.evaluate(known=far, questioned=far)).split())
    assert "they lowered or withheld 1 LR here. Refit and validate the model again" in text


@pytest.mark.parametrize("name", ["v1-features-fusion", "v1-features-forest", "v1-scores-spline"])
def test_format_1_gives_no_support_to_rows_unlike_its_data(name, tmp_path):
    rows = {"score": [2, 2000], "other": [3, 3000]}
    usual, far = slr.load(unpacked(name, tmp_path)).evaluate(rows).findings()
    assert usual.log10_lr > 0 == far.log10_lr
    assert "score" in far.outlying["comparison"]


def with_positive_sources(name, folder):
    path = unpacked(name, folder)
    model = json.loads(path.read_bytes())["model"]
    means = np.random.default_rng(0).lognormal(-1, 1, (30, 2))
    population = model["population"]
    population["landmarks"] = ((means - population["origin"]) @ population["axes"]).tolist()
    path.write_text(model_file.enveloped(model, "model", 1))
    return slr.load(path)


def against_itself(system, values):
    item = items(np.array([values]), "window")
    return next(system.evaluate(known=item, questioned=item).findings())


def test_format_1_takes_a_zero_for_ordinary_though_every_source_mean_is_positive(tmp_path):
    finding = against_itself(with_positive_sources("v1-measurements-euclidean", tmp_path), [0, 0.3])
    assert finding.log10_lr > 0
    assert not finding.outlying


@pytest.mark.parametrize("name", [name for name in MEASURED if "fusion" not in name])
def test_format_1_gives_no_support_to_values_that_are_far_too_small(name, tmp_path):
    system = with_positive_sources(name, tmp_path)
    assert not against_itself(system, [0.4, 0.3]).outlying
    for values, named in ([4e-4, 0.3], "x0"), ([4e-4, 3e-4], "x0, x1"), ([0, 0], "x0, x1"):
        finding = against_itself(system, values)
        assert finding.log10_lr <= 0
        assert finding.outlying == {"known": named, "questioned": named}


def test_the_schema_is_that_of_the_saved_files():
    """Between them the saved files of the current format hold every part, and every field."""

    def shapes(data):
        if isinstance(data, dict):
            yield frozenset(data)
        if isinstance(data, dict | list):
            for each in data.values() if isinstance(data, dict) else data:
                yield from shapes(each)

    files = [json.loads(gzip.decompress(p.read_bytes())) for p in SAVED.glob("v2-*.json.gz")]
    unseen = {frozenset(part.model_fields): part for part in schema.Part.__subclasses__()}
    # No one model has both non-detects and a reduction.
    for shape in *shapes(files), frozenset(key for each in files for key in each["model"]):
        unseen.pop(shape, None)
    # Only a migration makes these parts.
    assert list(unseen.values()) == [schema.ForestViews, schema.FlooredRanges]


def test_saving_changes_no_lr_and_records_how_the_model_was_made(tmp_path):
    table = measured(30, 3, np.random.default_rng(0))
    system = slr.fit(table, seed=7, calibrator="kde")
    system.save(tmp_path / "model.json")
    samples = {"known": table.head(12), "questioned": table.gather_every(9)}
    loaded = slr.load(tmp_path / "model.json")
    assert (
        loaded.evaluate(**samples).log10_lr.tolist() == system.evaluate(**samples).log10_lr.tolist()
    )
    made = loaded.provenance
    assert (made.seed, made.options["calibrator"], len(made.inputs[0].sha256)) == (7, "kde", 64)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda b: b[:-200], "truncated"),
        (lambda b: b.replace(b'"direction":1', b'"direction":-1'), "edited"),
        (lambda b: b.replace(b'"format_version": 2', b'"format_version": 3'), "newer"),
        (lambda b: b'{"a": 1}', "not a Probanda model"),
        (lambda b: b"[" * 100_000, "not a Probanda model"),
        (lambda b: pickle.dumps(print), "not a Probanda model"),
    ],
)
def test_other_files_are_refused(tmp_path, change, cause):
    path = tmp_path / "model.json"
    slr.fit(all_pairs(10, np.random.default_rng(0))).save(path)
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(InputError, match=cause):
        slr.load(path)


def test_a_model_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "model.json").open("wb") as file:
        file.truncate(capacity.MODEL_BYTES + 1)
    with pytest.raises(InputError, match="past the limit"):
        slr.load(tmp_path / "model.json")


@given(st.randoms(use_true_random=False))
def test_random_damage_is_refused_or_harmless(tmp_path, rng):
    path = unpacked("v1-scores-spline", tmp_path)
    content, before = (
        bytearray(path.read_bytes()),
        slr.load(path).evaluate(1.0).to_dict()["results"],
    )
    at = rng.randrange(len(content))
    content[at : at + rng.choice([0, 1, 50])] = rng.randbytes(rng.randrange(3))
    path.write_bytes(content)
    with contextlib.suppress(InputError):
        assert slr.load(path).evaluate(1.0).to_dict()["results"] == before


@pytest.mark.parametrize(
    "name", ["v1-scores-spline", "v1-measurements-two-level", "v2-measurements-fusion"]
)
@settings(max_examples=100)
@given(st.randoms(use_true_random=False))
def test_nonsense_under_a_valid_checksum_never_crashes(tmp_path, name, rng):
    path = unpacked(name, tmp_path)
    model = parent = json.loads(path.read_bytes())["model"]
    while True:
        key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        if not (isinstance(parent[key], dict | list) and parent[key] and rng.random() < 0.7):
            break
        parent = parent[key]
    parent[key] = rng.choice([None, [], {}, "text", -1, 0, 3.5, [1.0], [[1.0]]])
    if rng.random() < 0.2:
        del parent[key]
    path.write_text(model_file.enveloped(model, "model", int(name[1])))
    with contextlib.suppress(InputError), np.errstate(all="ignore"):
        assert str(slr.load(path).evaluate(**EXPECTED[name]["case"]))
