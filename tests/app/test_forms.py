"""What a draft keeps and guesses, without a browser."""

import polars as pl

from probanda import examples
from probanda.app.draft import Draft
from probanda.app.form import form_of
from probanda.app.roles import guess_roles
from probanda.app.tasks import TASKS
from probanda.paths import InMemory


def uploaded(draft, table):
    draft.files["data"] = [InMemory("data.csv", table.write_csv().encode())]
    guess_roles(draft)
    return draft.texts


def test_every_option_has_one_field_that_says_what_it_is_for():
    for kind in TASKS:
        form = form_of(draft := Draft(kind))
        groups = form.inputs, form.columns, form.facts, *form.rest.values()
        fields = [each for group in groups for each in group]
        assert sorted(each.name for each in fields) == sorted(draft.options)
        assert all(e.help.strip() and "Python" not in e.help and "`" not in e.help for e in fields)


def test_scores_are_not_taken_for_measurements_and_guesses_go_with_their_file():
    draft, scores = Draft("method"), examples.TABLES["scores"]()
    scores.columns = ["Gun 1", "Gun 2", "Similarity"]
    assert uploaded(draft, scores) == {
        "source_a": "Gun 1",
        "source_b": "Gun 2",
        "score": "Similarity",
    }
    assert uploaded(draft, examples.TABLES["glass"]().rename({"source": "Pane"})) == {
        "source": "Pane"
    }


def test_no_column_of_a_wide_study_is_taken_for_its_decisions():
    wide = pl.DataFrame({"examiner": ["a", "b"]} | {f"Q{n}": ["ID", "Excl"] for n in range(5)})
    assert uploaded(Draft("study"), wide) == {}


def test_a_second_file_of_one_name_replaces_the_first_only_to_mend_it():
    draft = Draft("case")
    draft.add("known", [InMemory("a.csv", b"1"), InMemory("a.csv", b"2")])
    draft.add("known", [InMemory("a.csv", b"3")], mended="a.csv")
    assert [(e.name, e.content) for e in draft.files["known"]] == [
        ("a (2).csv", b"2"),
        ("a.csv", b"3"),
    ]
