"""What a person can do on the page, and which of a job's options they meet first."""

from dataclasses import dataclass, field

from probanda.examples import PROPOSITIONS, STUDY_DESIGN

_STATEMENT = (
    *("case", "known_exhibit", "questioned_exhibit"),
    *("prosecution", "defence", "relevant_population"),
    *("author", "reviewer", "date"),
)


@dataclass(frozen=True, kw_only=True)
class Task:
    """``inputs``, ``columns`` and ``facts`` are shown, and the job's other options folded away.

    ``example`` has the simulated tables, by their names in ``examples``, and the other values.
    """

    title: str
    about: str
    job: str
    action: str
    inputs: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    facts_title: str = ""
    start: dict[str, str] = field(default_factory=dict)
    example: dict[str, object] = field(default_factory=dict)


TASKS = {
    "study": Task(
        title="Find a study's error rates",
        about="How often were the examiners wrong, allowing for items left unanswered?",
        job="study analyse",
        action="Find the error rates",
        inputs=("data",),
        columns=("examiner", "item", "truth", "decision"),
        facts=("assigned_same", "assigned_different", "enrolled", "name", "where"),
        facts_title="The study's design",
        start={"diagnostics": "on"},
        example={"data": "study", "name": "A simulated study", **STUDY_DESIGN},
    ),
    "method": Task(
        title="Build and validate a method",
        about="Turn measurements or scores of known origin into a tested way to weigh evidence.",
        job="slr validate",
        action="Build and validate",
        inputs=("data",),
        columns=("source", "features", "score", "source_a", "source_b", "truth"),
        facts=("method_name", "scope", "require"),
        facts_title="The method",
        example={"data": "glass", "method_name": "Simulated glass", "require": "cllr<=0.3"},
    ),
    "case": Task(
        title="Weigh a case",
        about="How strong is this evidence? Use a saved method, and get a statement to sign.",
        job="slr evaluate",
        action="Weigh the case",
        inputs=("model", "known", "questioned", "scores"),
        columns=("source", "score"),
        facts=_STATEMENT,
        facts_title="The statement",
        example={"model": "glass", "known": "known", "questioned": "trace", **PROPOSITIONS},
    ),
    "source": Task(
        title="Weigh a case for one specific source",
        about="With no saved method, from several samples of the suspected source.",
        job="slr case",
        action="Weigh the case",
        inputs=("known", "questioned", "population"),
        columns=("source", "features"),
        facts=_STATEMENT,
        facts_title="The statement",
        example={"known": "known", "questioned": "trace", "population": "glass", **PROPOSITIONS},
    ),
    "check": Task(
        title="Check a method",
        about="Try it on a proficiency test, a new instrument or control samples.",
        job="slr check",
        action="Check the method",
        inputs=("model", "data"),
        columns=("source", "score", "source_a", "source_b", "truth"),
        example={"model": "glass", "data": "controls"},
    ),
    "plan": Task(
        title="Plan a study",
        about="How many examiners and items does it take to bound an error rate?",
        job="study plan",
        action="Plan the study",
        facts=("bound", "error_rate", "items", "unanswered", "inconclusive", "dropout"),
        facts_title="What you expect",
        example={"bound": 0.02, "error_rate": 0.005},
    ),
    "procedure": Task(
        title="Run a saved procedure",
        about="Repeat an earlier analysis exactly, and see whether its inputs have changed.",
        job="",
        action="Run the procedure",
        inputs=("procedure", "inputs"),
    ),
}
MAIN = "study", "method", "case"

# Where a form's words differ from an option's own.
LABELS = {
    "model": "Saved method",
    "known": "Known samples",
    "questioned": "Questioned samples",
    "assigned_same": "Same-source items assigned",
    "assigned_different": "Different-source items assigned",
    "enrolled": "Examiners enrolled",
    "where": "Keep only some rows",
    "map": "Meanings of labels",
    "require": "Criteria",
    "by": "Break down by",
    "log": "Take logarithms of",
    "prosecution": "Prosecution's proposition",
    "defence": "Defence's proposition",
    "procedure": "Procedure file",
    "inputs": "Its input files",
}
HELP = {
    "model": "The file that “Build and validate a method” gave, which ends in .json.",
    "scores": "A table of scores to weigh together, as in a search. Each case that needs its own "
    "statement is weighed by itself.",
    "examiner": "The column of examiner ids.",
    "score": "For comparisons: the column of scores. For a case: its score, or several.",
    "source": "For measurements: the column that names each row's source.",
    "study": "The column that names each row's study, to pool several.",
    "where": "One condition on each line, as in Round=1 or Type!=Practice.",
    "laboratory": "A .toml file with your letterhead, verbal scale and wording; and its logo.",
}
