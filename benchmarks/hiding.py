"""The hiding test: hide some answers of a real study, and estimate the error rate of them all."""

import numpy as np
import polars as pl

from benchmarks.measure import DATA
from probanda import study

HEADER = "Hidden", "Runs", "Observed rate", "Crossed", "Its limits hold", "The envelope holds"
SEEDS = 5
# For each file: its examiner, item, truth, decision and difficulty, and the truths to try.
STUDIES = {
    "latent-2011.txt": (
        ["Examiner_ID", "Pair_ID", "Mating", "Compare_Value", "Difficulty"],
        ["Mates"],
    ),
    "latent-2025.csv": (["AnonId", "PacketId", "Mating", "LPIP-04_CONC", "LPIP-09_DIFFCLTY"], "NM"),
    "handwriting-2022.csv": (
        ["Participant (AnonID)", "QKRset", "Mating", "Conclusion", "Difficulty"],
        "NM",
    ),
}


def arms():
    """The first answers of each study under one truth, and whether each was wrong."""
    for name, (columns, truths) in STUDIES.items():
        separator = "\t" if name.endswith(".txt") else ","
        file = pl.read_csv(
            DATA / "studies" / name, separator=separator, infer_schema=False, encoding="utf8-lossy"
        ).select(columns)
        file.columns = ["examiner", "item", "truth", "decision", "difficulty"]
        file = file.unique(["examiner", "item"], keep="first", maintain_order=True)
        for truth in truths:
            rows = file.filter(pl.col("truth") == truth)
            data = study.analyse(rows, models="naive").data
            wrong = data.scale.meaning("identification" if truth == "N" else "exclusion")
            conclusion = data.responses.conclusion
            rows = rows.with_columns(wrong=wrong[conclusion])
            yield rows.filter(data.scale.answers[conclusion])


def by_item(rows, rng):
    rates = rows.group_by("item").agg(rate=pl.col("wrong").mean())
    ranks = rates.with_columns(rank=(pl.col("rate").rank() - 1) / (pl.len() - 1))
    return 0.8 * rows.join(ranks, "item", maintain_order="left")["rank"].to_numpy() ** 2


def by_difficulty(rows, rng):
    return 0.9 * rows["difficulty"].fill_null("").str.contains("(?i)diff").to_numpy()


def at_random(rows, rng):
    names, examiner = np.unique(rows["examiner"], return_inverse=True)
    return np.where(rng.random(len(names)) < 0.6, 0.03, rng.random(len(names)))[examiner]


WAYS = {
    "More on the items with more errors": by_item,
    "90% of those that the examiner rated difficult": by_difficulty,
    "At random, with some examiners answering little": at_random,
}


def trial(rows, way, seed):
    """Two absolute log errors, and whether two intervals hold. A withheld fit counts as a miss."""
    rng = np.random.default_rng(seed)
    hidden = rng.random(len(rows)) < way(rows, rng)
    shown = rows.with_columns(decision=pl.when(pl.Series(~hidden)).then("decision"))
    ((_, both),) = study.analyse(shown.drop("wrong", "difficulty"), seed=seed).error_types()
    found, truth = both.inconclusive_correct, rows["wrong"].mean()
    best = found.crossed or found.observed
    errors = [abs(np.log(each.estimate / truth)) for each in (found.observed, best)]
    return *errors, *(
        bool(e and e.low <= truth <= e.high) for e in (found.crossed, found.if_answered)
    )


def row(name, trials):
    observed, crossed, own, envelope = np.mean(trials, axis=0)
    return name, len(trials), f"{observed:.2f}", f"{crossed:.2f}", f"{own:.0%}", f"{envelope:.0%}"


def rows():
    every, answers = [], list(arms())
    for name, way in WAYS.items():
        trials = [trial(each, way, seed) for each in answers for seed in range(SEEDS)]
        every += trials
        yield row(name, trials)
    yield row("All", every)
