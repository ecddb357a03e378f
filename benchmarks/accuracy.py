"""Held-out Cllr on the public data, with default settings and limits applied."""

import numpy as np

from benchmarks.measure import DATA
from probanda import slr

HEADER = "Data", "Measure", "Ours", "Range over seeds"
MEASURED, SCORED = DATA / "measurements", DATA / "scores"
WEAPONS = {"source_a": "weapon1", "source_b": "weapon2"}
WRITERS = [MEASURED / "handwriting-train.csv", MEASURED / "handwriting-validation.csv"]
SHOES = {"source_a": "q_number,q_foot", "source_b": "k_number,k_foot"}

# Name, file, options and the number of seeds.
FOLDED = [
    ("Cartridge `ccf`", SCORED / "cartridge-aperture.csv", WEAPONS | {"score": "ccf"}, 10),
    ("Cartridge `accf`", SCORED / "cartridge-breech.csv", WEAPONS | {"score": "accf"}, 10),
    ("Cartridge `cmc`", SCORED / "cartridge-breech.csv", WEAPONS | {"score": "cmc"}, 10),
    ("Glass", MEASURED / "glass-training.csv", {"source": "Item"}, 3),
    ("Handwriting", WRITERS, {"source": "writer", "features": "cluster*"}, 3),
    ("MDMA", MEASURED / "mdma.csv", {"source": "batchnumber"}, 3),
]


def duplo_against_triplo(seed):
    system = slr.fit(MEASURED / "glass-training.csv", source="Item", seed=seed)
    found = system.evaluate(
        known=MEASURED / "glass-triplo.csv", questioned=MEASURED / "glass-duplo.csv"
    )
    same = found.known == found.questioned
    return slr.cllr(found.log10_lr[same], found.log10_lr[~same])


def row(name, measure, values):
    spread = f"{min(values):.4f} to {max(values):.4f} ({len(values)})"
    return name, measure, f"{np.mean(values):.4f}", spread


def rows():
    for name, data, options, seeds in FOLDED:
        costs = [slr.validate(data, seed=seed, **options).cllr.estimate for seed in range(seeds)]
        yield row(name, "Cllr", costs)
    yield row("Glass, duplo against triplo", "Cllr", [duplo_against_triplo(s) for s in range(3)])
    train, test = SCORED / "shoes-train.csv", SCORED / "shoes-test.csv"
    mated = np.genfromtxt(test, str, delimiter=",", skip_header=1, usecols=4) == "TRUE"
    lrs = [slr.fit(train, seed=seed, **SHOES).evaluate(test).log10_lr for seed in range(5)]
    yield row("Shoes, train then test", "accuracy", [np.mean((v > 0) == mated) for v in lrs])
    yield row("Shoes, train then test", "Cllr", [slr.cllr(v[mated], v[~mated]) for v in lrs])
