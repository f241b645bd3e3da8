import numpy as np

from ghirbal_core.domain.item_filter import SavedSearch
from ghirbal_core.project.project import Project
from ghirbal_core.retraining.orchestration import retrain_model
from ghirbal_core.retraining.version_history import activate_version, list_versions
from ghirbal_core.search.topics import list_topics, save_topic
from ghirbal_core.team.next_project import create_next_project
from ghirbal_models.adaptation.question_fitting import fit_question_head
from ghirbal_models.features.terms import build_term_matrix
from ghirbal_models.heads.question_head import LabelHint, QuestionSpec
from support.synthetic_corpora import (
    compute_accuracy,
    generate_weather_pairs,
    import_pairs,
)

TEST_PAIRS = generate_weather_pairs(200, seed=9)


def train_source(project):
    import_pairs(project, generate_weather_pairs(120))
    retrain_model(project)


def test_the_next_project_has_everything_but_the_posts(custom_task_project, tmp_path):
    source = custom_task_project
    train_source(source)
    source.update_config(experts=("Expert",), time_zone="Asia/Beirut")
    save_topic(source, SavedSearch("storms", "gale"))
    with create_next_project(source, tmp_path / "next.ghirbal") as project:
        assert (project.codebook, project.config) == (source.codebook, source.config)
        assert list_topics(project) == list_topics(source)
        assert project.get_model().weights == source.get_model().weights
        assert "Carried over" in str(list_versions(project)[0].reason)
        assert project.count_items() == 0
    assert source.get_items([1])[0].text.encode() not in project.path.read_bytes()


def test_retraining_adds_to_the_inherited_weights_until_version_0_is_chosen(
    custom_task_project, tmp_path
):
    train_source(custom_task_project)
    source_accuracy = compute_accuracy(custom_task_project, TEST_PAIRS)
    with create_next_project(custom_task_project, tmp_path / "next.ghirbal") as project:
        for seed in (1, 2):
            import_pairs(project, generate_weather_pairs(4, seed=seed))
            assert retrain_model(project).promoted
            assert compute_accuracy(project, TEST_PAIRS) >= source_accuracy - 0.03
        activate_version(project, 0)
        import_pairs(project, generate_weather_pairs(4, seed=3))
        retrain_model(project)
        assert compute_accuracy(project, TEST_PAIRS) < source_accuracy - 0.1


def test_a_further_question_retains_what_it_inherited(custom_task_project):
    model = custom_task_project.get_model()
    spec = QuestionSpec("kind", ("stormy", "fine"), (LabelHint(), LabelHint()), True)

    def fit_head(pairs, inherited=None):
        features = model.compute_features([text for text, _ in pairs], final=False)
        selection_mask = np.array([[label == "stormy", label == "fine"] for _, label in pairs])
        signals = np.full((len(pairs), 3), np.nan)
        return fit_question_head(
            model.pack, model.task, spec, features, signals, selection_mask, inherited
        )

    head = fit_head(generate_weather_pairs(4, seed=1), fit_head(generate_weather_pairs(120)))
    features = model.compute_features([text for text, _ in TEST_PAIRS], final=False)
    log_odds = head.compute_correction(features, build_term_matrix(features.texts, model.task.form))
    is_stormy = np.array([label == "stormy" for _, label in TEST_PAIRS])
    assert np.quantile(log_odds[is_stormy, 0], 0.05) > np.quantile(log_odds[~is_stormy, 0], 0.95)


def test_the_command_creates_the_project_once(run_cli, custom_task_project, tmp_path):
    path, posts_path = tmp_path / "next.ghirbal", tmp_path / "posts.csv"
    posts_path.write_text("text\nbaba dodo gale\n", encoding="utf-8")
    arguments = ("import", path, posts_path, "--from-project", custom_task_project.path)
    assert run_cli(*arguments)["added"] == 1
    assert "exists" in run_cli(*arguments, expect_error=True)
    with Project(path) as project:
        assert project.task == custom_task_project.task
