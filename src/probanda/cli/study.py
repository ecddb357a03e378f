"""``probanda study``."""

from dataclasses import dataclass
from pathlib import Path

from cyclopts import App, Group, Parameter

from probanda import output
from probanda.cli.common import Cores, Files, Output, Rows, Texts, say

app = App(name="study", help="How often are examiners wrong? Error rates from black-box studies.")


@Parameter(name="*", group=Group("Columns", sort_key=3))
@dataclass(frozen=True, kw_only=True)
class Columns:
    examiner: str | None = None
    """The column of examiner ids; or several, as in file,examiner."""
    item: str | None = None
    """The column of item ids."""
    truth: str | None = None
    """The column that says whether the sources are the same."""
    decision: str | None = None
    """The column of conclusions."""
    count: str | None = None
    """The column of counts, in published totals; or none."""
    order: str | None = None
    """The column that tells which of an examiner's responses to one item came first."""
    map: Texts = None
    """LABEL=MEANING, where MEANING is same, different, identification, probable-identification,
    inconclusive, probable-exclusion, exclusion or no-value."""
    levels: Texts = None
    """The conclusions in order, from the strongest exclusion to the strongest identification."""
    error_type: str | None = None
    """What per-examiner counts hold: false-positive (the default) or false-negative."""


@Parameter(name="*", group=Group("Models", sort_key=4))
@dataclass(frozen=True, kw_only=True)
class Models:
    models: list[str] | None = None
    """Some of naive,ignorable,nonignorable (the default), and nonignorable-eb."""
    dropout: str = "separate"
    """Model dropping out as separate from skipping items, or pooled with it as in the paper."""
    prior_mu: tuple[float, float] = (1.0, 1.0)
    """A and B of the Beta prior on each mean rate."""
    prior_tau: tuple[float, float] = (2.0, 0.5)
    """The shape and rate of the Gamma prior on each concentration."""
    tipping_rate: float = 0.05
    """The error rate whose tipping point is wanted."""
    prevalence: float = 0.5
    """The share of comparisons that are of the same source, for the predictive values."""


@Parameter(name="*", group=Group("Facts for the report", sort_key=6))
@dataclass(frozen=True, kw_only=True)
class Facts:
    name: str | None = None
    """The study's name."""
    item_set: str | None = None
    """open, or closed if examiners knew that the source was among the items."""
    recruitment: str | None = None
    """How the examiners were recruited, in your words."""
    blinding: str | None = None
    """What the examiners did not know, in your words."""


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Outlook:
    correlation: float = 0.05
    """How much examiners differ: the correlation of one examiner's outcomes."""
    dropout: float = 0.0
    """The share of examiners who return nothing."""
    seed: int = 0
    """The seed of the simulation."""


@app.command
def analyse(
    file: Files,
    /,
    *,
    assigned_same: int | None = None,
    assigned_different: int | None = None,
    enrolled: int | None = None,
    by: list[str] | None = None,
    diagnostics: bool = False,
    seed: int = 0,
    columns: Columns = Columns(),
    models: Models = Models(),
    facts: Facts = Facts(),
    rows: Rows = Rows(),
    out: Output = Output(),
    cores: Cores = Cores(),
) -> None:
    """Error rates that account for unanswered and inconclusive items.

    Parameters
    ----------
    file
        Responses, per-examiner counts or published totals. Several files are stacked; - is
        standard input.
    assigned_same
        Same-source items assigned to each examiner.
    assigned_different
        Different-source items assigned to each examiner.
    enrolled
        Examiners who enrolled, including those who returned nothing.
    by
        Break the observed rates down by this column.
    diagnostics
        Run the slower model checks, as a report always does.
    seed
        The seed of the full Bayes fit.
    """
    with out.working(cores, file, rows.key):
        from probanda import study

        result = study.analyse(
            file,
            assigned_same=assigned_same,
            assigned_different=assigned_different,
            enrolled=enrolled,
            by=by,
            diagnostics=diagnostics or out.report is not None,
            seed=seed,
            jobs=cores.jobs,
            **vars(columns) | vars(models) | vars(facts) | vars(rows),
        )
    out.show(result)


@app.command
def plan(
    *,
    bound: float,
    error_rate: float = 0.0,
    items: tuple[int, ...] = (10, 20, 50, 100),
    unanswered: float = 0.0,
    inconclusive: float = 0.0,
    item_correlation: float = 0.0,
    level: float = 0.95,
    power: float = 0.8,
    outlook: Outlook = Outlook(),
    out: Output = Output(),
    cores: Cores = Cores(),
) -> None:
    """How many examiners and items a study needs to bound an error rate.

    Parameters
    ----------
    bound
        The upper bound to be shown, as a fraction: 0.01 is 1%.
    error_rate
        The true error rate that you expect.
    items
        Items for each examiner. Repeat it to compare designs.
    unanswered
        The share of items left unanswered.
    inconclusive
        The share of answers that are inconclusive.
    item_correlation
        How much items differ: the correlation of one item's outcomes.
    level
        The confidence of the bound.
    power
        The chance that the study succeeds.
    """
    with out.working(cores):
        from probanda import study

        result = study.plan(
            bound=bound,
            error_rate=error_rate,
            items=items,
            unanswered=unanswered,
            inconclusive=inconclusive,
            item_correlation=item_correlation,
            level=level,
            power=power,
            jobs=cores.jobs,
            **vars(outlook),
        )
    out.show(result)


@app.command
def simulate(
    *,
    out: Path,
    examiners: int = 100,
    items_same: int = 20,
    items_different: int = 40,
    false_positive_rate: float = 0.01,
    false_negative_rate: float = 0.05,
    unanswered: float = 0.1,
    skip_odds: float = 1.0,
    inconclusive: float = 0.15,
    force: bool = False,
    outlook: Outlook = Outlook(),
) -> None:
    """Write a simulated study whose true error rates are known.

    Parameters
    ----------
    out
        The CSV file to write.
    examiners
        Examiners who enrol.
    items_same
        Same-source items for each.
    items_different
        Different-source items for each.
    false_positive_rate
        The mean rate among conclusive decisions, had every item been answered.
    false_negative_rate
        The same, for false negatives.
    unanswered
        The share of items left unanswered.
    skip_odds
        How many times the odds of skipping rise for an item that would have been an error.
    inconclusive
        The share of answers that are inconclusive.
    force
        Replace the file if it exists.
    """
    output.check_outputs([(out, "data")], [], force)
    from probanda import study

    responses = study.simulate(
        examiners=examiners,
        items_same=items_same,
        items_different=items_different,
        false_positive_rate=false_positive_rate,
        false_negative_rate=false_negative_rate,
        unanswered=unanswered,
        skip_odds=skip_odds,
        inconclusive=inconclusive,
        **vars(outlook),
    )
    output.write(out, "data", responses.write_csv(), force=force)
    say(f"Wrote {responses.height:,} simulated responses to {out}")
