"""Codebook files, their errors, and the merging of concurrent changes."""

from dataclasses import replace

import pytest

from ghirbal_core.domain.codebook import Severity
from ghirbal_core.domain.codebook_catalogue import build_task_codebook, get_monitoring_codebook
from ghirbal_core.domain.codebook_format import format_codebook_toml, parse_codebook_toml
from ghirbal_core.domain.codebook_validation import complete_revision, validate_codebook
from ghirbal_core.formats.codebook_file import read_codebook_file, write_codebook_file
from ghirbal_models.task import BUILT_IN_TASKS, HATE, Task
from ghirbal_models.templates.catalogue import TEMPLATES
from ghirbal_resources.messages import GhirbalError
from support.codebooks import CODEBOOK, add_option, update_option

TASKS = [*BUILT_IN_TASKS.values(), *(template.task for template in TEMPLATES.values())]
LABELS = '[[question]]\nid = "label"\noptions = ["fine", "bad"]\n'


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_built_in_tasks_and_templates_are_codebooks(task):
    codebook = parse_codebook_toml(format_codebook_toml(build_task_codebook(task)))
    validate_codebook(codebook)
    assert codebook == build_task_codebook(task)
    assert codebook.build_task(task) == task


def test_monitoring_codebook_survives_a_file_and_ranks_severity_by_signal():
    codebook = get_monitoring_codebook()
    validate_codebook(codebook)
    assert parse_codebook_toml(format_codebook_toml(codebook)) == codebook
    assert [option.severity for option in codebook.label_question.options] == list(Severity)
    assert codebook.find_question("targets").find_option("refugees").get_title("ar") == "اللاجئون"


def test_only_ids_are_required():
    assert parse_codebook_toml(LABELS).build_task(HATE).flagged == ("bad",)


def test_plain_labels_take_signals_from_their_names():
    labels = ("عادي", "إهانة", "hatred", "incitement", "spam")
    options = build_task_codebook(Task("custom", labels, labels[1:])).label_question.options
    assert [option.signal for option in options] == [None, "insult", "hate", "threat", None]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[[question]\n", "not valid TOML"),
        ("", "at least one"),
        ('[[questions]]\nid = "label"', "questions"),
        (LABELS + "multipel = true", "unknown key “multipel”"),
        (LABELS + "multiple = true", "first question"),
        (LABELS.replace('"bad"', '"Fine"'), "two options"),
        (LABELS.replace('"bad"', "{ flagged = true }"), "Option 2 of “label” has no id"),
        (LABELS.replace('"bad"', '{ id = "bad", flagged = "yes" }'), "true or false"),
        (LABELS.replace('"bad"', '{ id = "bad", flagged = false }'), "must be flagged"),
        (LABELS.replace('"bad"', '{ id = "bad", signal = "anger" }'), "anger"),
        (LABELS.replace('"bad"', '{ id = "bad", severity = 9 }'), "severity"),
        (LABELS.replace('"bad"', '{ id = "bad", key = "N" }'), "key of its own"),
        (LABELS.replace('"bad"', '{ id = "bad", keywords = [1] }'), "quoted strings"),
        (LABELS.replace('"bad"', '"bad", { id = "x", merged_into = "x" }'), "merged into"),
        (LABELS + LABELS.replace("label", "note"), "another column"),
        (LABELS + LABELS.replace("label", "tone") + 'condition = "bad"', "condition"),
        (LABELS + LABELS.replace("label", "tone").replace("bad", "a;b"), "semicolon"),
    ],
)
def test_invalid_file_is_refused_with_its_cause(text, expected):
    with pytest.raises(GhirbalError, match=expected):
        validate_codebook(parse_codebook_toml(text))


def test_omitted_entries_are_retired():
    extended = add_option(CODEBOOK, "label", "spam", is_flagged=True)
    revised = complete_revision(extended, replace(CODEBOOK, questions=CODEBOOK.questions[:1]))
    assert revised.label_question.find_option("spam").is_retired
    assert revised.find_question("targets").is_retired


def test_merged_or_extended_labels_keep_their_signals():
    merged = update_option(CODEBOOK, "label", "insult", merged_into="hatred").build_task(HATE)
    assert merged.hints[1].signals == ("insult", "hate")
    extended = add_option(
        build_task_codebook(HATE), "label", "danger", is_flagged=True, signal="threat"
    )
    assert extended.build_task(HATE).hints[1].signals == ("hate", "insult")


def test_merging_an_option_leaves_the_keys_of_the_others():
    task = update_option(CODEBOOK, "label", "insult", merged_into="hatred").build_task(HATE)
    assert dict(zip(task.labels, task.keys, strict=True)) == {
        "normal": "1",
        "hatred": "3",
        "incitement": "4",
    }


def test_written_file_is_replaced_only_until_someone_edits_it(tmp_path):
    path = tmp_path / "codebook.toml"
    write_codebook_file(path, get_monitoring_codebook())
    write_codebook_file(path, CODEBOOK)
    path.write_text(path.read_text("utf-8").replace("joking", "ironic"), "utf-8")
    with pytest.raises(GhirbalError, match="overwrite"):
        write_codebook_file(path, CODEBOOK)
    assert read_codebook_file(path).find_question("tone").find_option("ironic")
