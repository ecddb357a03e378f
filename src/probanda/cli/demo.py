"""``probanda demo``."""

from pathlib import Path

from probanda import output
from probanda.cli.terminal import progress, say
from probanda.errors import InputError
lazy from probanda import examples, slr, study
lazy from probanda.report import blocks, views
lazy from probanda.report.render import text
lazy from probanda.result import Result


def demo(*, out: Path = Path("probanda-demo")) -> None:
    """Run both jobs on simulated examples, and write one report of each kind.

    Parameters
    ----------
    out
        The folder for the simulated data, the model and the reports.
    """
    folder = output.folder(out)
    files = {name: folder / f"simulated-{name}.csv" for name in examples.TABLES}
    for name, path in files.items():
        content = examples.TABLES[name]().write_csv()
        if path.is_file() and path.read_bytes() != content.encode():
            raise InputError(f"{path} has been changed. Move it, or give another ⟦out⟧.")
        output.write(path, "data", content)

    with progress():
        say("1. How often are examiners wrong? A simulated black-box study.\n")
        rates = study.analyse(files["study"], **examples.STUDY_DESIGN, diagnostics=True)
        rates.report(folder / "simulated-study.html")
        _print_finding(rates)

        say("2. How strong is this evidence? Simulated glass measurements.\n")
        validation = slr.validate(files["glass"], scorer="two-level", require="cllr<=0.3")
        validation.report(folder / "simulated-validation.html")
        assert validation.system is not None
        validation.system.save(folder / "simulated-glass.json")
        case = validation.system.evaluate(
            known=files["known"], questioned=files["trace"], **examples.PROPOSITIONS
        )
        case.report(folder / "simulated-case.html")
        simulation = slr.simulate("normal")
        simulation.report(folder / "simulation.html")
        _print_finding(validation)
        _print_finding(case)

    say(f"The simulated data and four reports are in {folder}. Next, try:\n")
    say(f"  probanda study analyse {files['study']} --assigned-same 20 --assigned-different 40")
    say(f"  probanda slr validate {files['scores']}")


def _print_finding(result: Result) -> None:
    leads = [
        block for block in views.view_of(result).summary(result) if isinstance(block, blocks.Lead)
    ]
    say(text.render(leads) + "\n")
