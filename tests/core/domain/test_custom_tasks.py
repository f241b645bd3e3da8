import json
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal_core.domain.custom_task import TaskOptions, build_custom_task
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.project.project import Project
from ghirbal_models.normalise import normalise
from ghirbal_models.task import HATE, Task
from ghirbal_models.templates.catalogue import NATIVE_WRITING_TEMPLATE, STANCE_TEMPLATE, TEMPLATES
from ghirbal_models.text.forms import TextForm, join_claim, split_pair
from ghirbal_models.text.persian import normalise_persian
from support.template_data import CLAIMS, COMMENTS, NATIVE_SENTENCES, write_table
from support.tweets import TEXTS


@pytest.fixture
def comments_file(tmp_path):
    return write_table(tmp_path / "comments.csv", ("text", "label"), COMMENTS)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (TEXTS, ("ar", TextForm.POST, True)),
        (CLAIMS, ("fa", TextForm.POST, True)),
        ([text for text, _ in COMMENTS], ("kk", TextForm.POST, False)),
        (["Сегодня хорошая погода"], ("und", TextForm.POST, False)),
        ([" ".join(NATIVE_SENTENCES * 3)], ("he", TextForm.ESSAY, True)),
        ([" ".join(TEXTS[:40])], ("ar", TextForm.POST, True)),
    ],
)
def test_the_language_form_and_direction_follow_the_texts(texts, expected):
    task = build_custom_task(TaskOptions(("a", "b")), list(map(InputRow, texts)))
    assert (task.language, task.form, task.is_right_to_left) == expected


def test_explicit_options_override_the_template_and_the_texts(run_cli, comments_file, tmp_path):
    path = tmp_path / "own.ghirbal"
    task = ("--template", "kazakh", "--labels", "neutral,bullying,violent", "--flagged", "violent")
    run_cli("import", path, comments_file, *task, "--keys", "j,k,9", "--direction", "rtl")
    with Project(path) as project:
        assert (project.task.flagged, project.task.keys) == (("violent",), ("J", "K", "9"))
        assert project.task.is_right_to_left
    assert run_cli("import", path, comments_file, *task)["duplicates"] == len(COMMENTS)
    assert "--keys" in run_cli(
        "import", path, comments_file, *task, "--keys", "1,2,3", expect_error=True
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--template klingon", "persian-stance"),
        ("--template kazakh --task hate", "not both"),
        ("--template kazakh --form pair", "--form"),
        ("--template kazakh --language Kazakh", "no language code"),
        ("--template persian-stance --label-map bullying=,violent=,neutral=", "--claim-column"),
        ("--keys 1,2", "--keys goes with"),
        ("--labels a,b --keys 1,1", "key of its own"),
        ("--labels a,b --keys 1,N", "key of its own"),
        ("--labels a,b --keys 1", "key of its own"),
    ],
)
def test_an_invalid_task_is_refused_by_name(run_cli, comments_file, tmp_path, options, cause):
    path = tmp_path / "own.ghirbal"
    assert cause in run_cli("import", path, comments_file, *options.split(), expect_error=True)
    assert not path.exists()


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_survives_being_stored(name):
    task = TEMPLATES[name].task
    stored_task = Task.from_fields(json.loads(json.dumps(asdict(task))))
    assert stored_task == task
    assert stored_task.form is task.form


@pytest.mark.parametrize(
    ("raw_value", "expected"),
    [
        ("پژوهش گچ آب", "پژوهش گچ آب"),
        ("كتاب علي", "کتاب علی"),
        ("می\u200cروم", "می\u200cروم"),
        ("می روم", "می\u200cروم"),
        ("کتاب\u200c\u200cها", "کتاب\u200cها"),
        ("کتاب\u200c ها", "کتاب\u200cها"),
        ("روز\u200cها", "روزها"),
        ("\u200cخانه\u200c", "خانه"),
        ("سالِ ۱۳۹۸?", "سال 1398 ؟"),
    ],
)
def test_persian_keeps_its_letters_and_half_spaces(raw_value, expected):
    assert normalise_persian(raw_value) == expected


@given(st.text())
def test_the_default_task_reads_a_text_as_the_starter_does(text):
    assert HATE.normalise_input(text) == normalise(text)


@given(*[st.text("کتاب می?\n\x1e\u200c")] * 2)
def test_no_character_moves_a_word_between_a_text_and_its_claim(text, claim):
    parts = normalise_persian(text), normalise_persian(claim)
    normalised_pair = STANCE_TEMPLATE.task.normalise_input(join_claim(text, claim))
    assert split_pair(normalised_pair) == (parts if all(parts) else ("", ""))


def test_an_essay_keeps_its_capitals_and_errors_but_not_its_vowel_marks():
    assert (
        NATIVE_WRITING_TEMPLATE.task.normalise_input("\u200fשָׁלוֹם  Holaaa,\r\n\r\nqué tal")
        == "שלום Holaaa,\nqué tal"
    )
