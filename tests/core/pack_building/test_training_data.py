import sys

import numpy as np
import pytest

from ghirbal_core.annotation import check_sample
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.pack_building.project_data import read_project_training_rows
from ghirbal_core.pack_building.training_data import build_training_data
from ghirbal_core.project.project import Project
from ghirbal_models.normalise import normalise
from ghirbal_models.task import HATE
from ghirbal_resources.messages import GhirbalError
from support.tweets import TEXTS, import_tweets


def test_the_check_sample_and_disputed_items_never_enter_training(tmp_path):
    path = tmp_path / "work.ghirbal"
    with Project.create(path) as project:
        import_tweets(project, 1100, ["normal", "hate"] * 525, reviewer="first")
        import_tweets(project, 3, ["hate", "normal", "hate"], reviewer="second")
        import_rows(
            project, "copies.csv", [InputRow(f"{text} 🙂", label="hate") for text in TEXTS[:99]]
        )
    training_data = build_training_data(*read_project_training_rows(path))

    with Project(path, writable=False) as project:
        check_items = project.get_items(
            np.flatnonzero(check_sample.get_held_out_mask(project, project.index))
        )
    excluded_texts = {
        normalise(text) for text in [*TEXTS[:3], *(item.text for item in check_items)]
    }
    used_texts = {
        text.removesuffix(" 🙂")
        for text in [*training_data.corpus.texts, *training_data.unlabelled_texts]
    }
    assert len(check_items) > 50
    assert used_texts == set(map(normalise, TEXTS[:1100])) - excluded_texts


def test_a_repeated_text_takes_its_commonest_label_and_none_on_a_tie():
    labels_by_index = {
        0: ["hate", "normal", "hate"],
        1: ["hate", "normal"],
        2: ["normal", None],
        3: [None],
    }
    rows = [
        InputRow(TEXTS[row], label=label)
        for row, labels in labels_by_index.items()
        for label in labels
    ]
    training_data = build_training_data(
        HATE, [*rows, InputRow("https://example.org", label="hate")]
    )
    assert training_data.corpus.texts == [normalise(TEXTS[0]), normalise(TEXTS[2])]
    assert training_data.corpus.labels.tolist() == [1, 0]
    assert training_data.unlabelled_texts == [normalise(TEXTS[3])]
    assert training_data.exclusion_counts == {"conflicting": 2, "unreadable": 1}


def test_texts_in_another_script_are_refused():
    with pytest.raises(GhirbalError, match="add --labels"):
        build_training_data(HATE, [InputRow("good morning", label="normal")])


def test_building_without_the_train_extra_says_how_to_get_it(
    run_cli, training_file, tmp_path, monkeypatch
):
    monkeypatch.setitem(sys.modules, "torch", None)
    error = run_cli("pack", "build", training_file, "-o", tmp_path / "our.pack", expect_error=True)
    assert "torch" in error
    assert ".[train]" in error
