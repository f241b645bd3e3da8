import pytest

from ghirbal_core.domain.rows import InputRow, ItemMetadata
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.project.project import Project
from support.streams import MONDAY_TIMESTAMP

TEXTS = ["وصل النجار", "اجتمع النجارين", "شكرا للنجارة", "غاب الحداد", "ejo l najjarin"]
MESSAGE = "موعدنا غدا صباحا لتنظيف شاطئ المدينة @organiser"


@pytest.fixture
def project_path(tmp_path):
    texts = [*TEXTS, *[MESSAGE] * 20]
    rows = [
        InputRow(
            text,
            str(index),
            MONDAY_TIMESTAMP + 43_200 + index * 86_400,
            details=ItemMetadata(platform="telegram" if index % 2 else "x", author="someone"),
        )
        for index, text in enumerate(texts)
    ]
    with Project.create(tmp_path / "month.ghirbal") as project:
        project.update_config(time_zone="UTC")
        import_rows(project, "posts.csv", rows)
    return tmp_path / "month.ghirbal"


def test_search_lists_forms_and_related_words(run_cli, project_path):
    result = run_cli("search", project_path, "نجار", "--without", "للنجارة")
    assert result["items"] == 2
    assert {form["form"]: form["excluded"] for form in result["forms"]} == {
        "النجار": False,
        "النجارين": False,
        "للنجارة": True,
    }
    assert result["related"][0] == {"word": "najjarin", "kind": "arabizi", "items": 1}
    assert run_cli("search", project_path, "النجار", "--exact")["items"] == 1


def test_a_topic_filters_each_command(run_cli, project_path, tmp_path):
    assert run_cli("topic", project_path, "trades", "--search", "نجار OR حداد")["items"] == 4
    options = [
        "--topic",
        "trades",
        "--platform",
        "X",
        "--since",
        "2025-01-07",
        "--before",
        "2025-02-01",
    ]
    assert run_cli("status", project_path, *options)["items"] == 1
    assert run_cli("export", project_path, "--all", "-o", tmp_path / "a.csv", *options)["rows"] == 1
    assert run_cli("trends", project_path, *options)["items"] == 1
    result = run_cli("split", project_path, "--reviewers", "Rana", "-o", tmp_path / "out", *options)
    assert result["copies"][0]["items"] == 1
    assert run_cli("topic", result["copies"][0]["path"])["topics"][0]["name"] == "trades"


def test_a_topic_is_edited_renamed_and_deleted(run_cli, project_path):
    run_cli("topic", project_path, "trades", "--search", "نجار")
    run_cli("topic", project_path, "trades", "--without", "للنجارة", "--rename", "wood")
    assert run_cli("topic", project_path)["topics"] == [
        {"name": "wood", "query": "نجار", "excluded_forms": ["للنجارة"], "items": 2}
    ]
    run_cli("topic", project_path, "wood", "--delete")
    assert "no topics" in run_cli("status", project_path, "--topic", "wood", expect_error=True)


def test_a_misspelt_platform_is_refused_with_the_valid_names(run_cli, project_path):
    assert "x, telegram" in run_cli(
        "status", project_path, "--platform", "twiter", expect_error=True
    )


def test_campaigns_name_no_account(run_cli, project_path):
    (campaign,) = run_cli("campaigns", project_path)["campaigns"]
    assert (campaign["posts"], campaign["platforms"]) == (20, {"telegram": 10, "x": 10})
    assert not {"organiser", "someone"} & set(
        str(campaign).replace("@", " ").replace("'", " ").split()
    )
    assert run_cli("campaigns", project_path, "--platform", "x")["campaigns"] == []
