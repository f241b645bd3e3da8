"""`erase`, and erasures in `merge`: what goes, what stays, and what the user is told."""

import io
import shutil

import pytest

from ghirbal.cli.app import execute_command
from ghirbal_core.project.project import Project
from ghirbal_core.project.recovery import list_backups

MARKER = "SECRETTEXT"
TEXT = f"{MARKER} نص محذوف"
PATH = "p.ghirbal"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def import_csv(run_cli, tmp_path_factory):
    """Import CSV lines from a file outside the searched directories."""

    def import_lines(*lines, path=PATH, reviewer=None):
        file = tmp_path_factory.mktemp("input") / "posts.csv"
        file.write_text("\n".join(lines) + "\n", "utf-8")
        return run_cli("import", path, file, *(["--reviewer", reviewer] if reviewer else []))

    return import_lines


@pytest.fixture
def find_traces(tmp_path, isolated_home):
    def find_files(marker=MARKER):
        paths = [*tmp_path.rglob("*"), *isolated_home.rglob("*")]
        return [path for path in paths if path.is_file() and marker.encode() in path.read_bytes()]

    return find_files


def read_source_ids(path):
    with Project(path, writable=False) as project:
        return [item.source_id for item in project.get_items(project.index.ids)]


def test_before_reports_undated_posts_and_erases_them_on_request(import_csv, run_cli, capsys):
    import_csv("id,text,date", "1,نص أول,2020-01-01", "2,نص ثاني,", "3,نص أول,2026-03-01")
    assert execute_command(["erase", PATH, "--before", "2026-01-01", "--yes"]) == 0
    stdout, stderr = capsys.readouterr()
    assert "erased: 1" in stdout
    assert "no date, which stay: 1" in stderr
    assert run_cli("erase", PATH, "--before", "2026-01-01", "--undated", "--yes")["erased"] == 1
    assert run_cli("status", PATH)["items"] == 1


def test_search_erases_only_the_exact_word(import_csv, run_cli, tmp_path):
    import_csv("id,text", "1,علي قال", "2,السلام عليكم", "3,الكتاب على الطاولة", "4,سلم عليه")
    assert run_cli("erase", PATH, "--search", "علي", "--yes")["erased"] == 1
    assert read_source_ids(tmp_path / PATH) == ["2", "3", "4"]


def test_the_preview_lists_exactly_what_is_erased(import_csv, run_cli):
    import_csv("text,label", "نص واحد,hate")
    import_csv("id,text", "111,نص واحد")
    assert "match: 2" in run_cli("erase", PATH, "--id", 111, expect_error=True)
    preview = run_cli("erase", PATH, "--id", 111, "--dry-run")
    assert [(post["effect"], post["id"]) for post in preview["posts"]] == [
        ("copy", None),
        ("erased", "111"),
    ]
    assert (preview["erased"], preview["to_erase"], preview["labelled"]) == (0, 2, 1)
    assert run_cli("erase", PATH, "--id", 111, "--yes")["erased"] == 2


@pytest.mark.parametrize(("answer", "expected_count"), [("n\n", 1), ("y\n", 0)])
def test_a_terminal_shows_the_posts_and_asks(
    import_csv, run_cli, monkeypatch, capsys, answer, expected_count
):
    import_csv("id,text", f"111,{TEXT}")
    monkeypatch.setattr("sys.stdin", stdin := io.StringIO(answer))
    stdin.isatty = lambda: True
    execute_command(["erase", PATH, "--id", "111"])
    assert MARKER in capsys.readouterr().err
    assert run_cli("status", PATH)["items"] == expected_count


def test_erasing_in_a_copy_leaves_the_backups_and_cache_of_the_original(
    import_csv, run_cli, tmp_path, isolated_home
):
    import_csv("id,text,date", "1,نص أول,2025-01-01", "2,نص ثاني,2025-01-01")
    copy_path = run_cli("split", PATH, "--reviewers", "A", "-o", "copies")["copies"][0]["path"]
    import_csv("id,text,label", "1,نص أول,hate", path=copy_path, reviewer="A")
    contents = {path: path.read_bytes() for path in isolated_home.rglob("*") if path.is_file()}
    shutil.copy(PATH, "partner.ghirbal")
    assert run_cli("erase", "partner.ghirbal", "--before", "2026-01-01", "--yes")["erased"] == 2
    assert {path: path.read_bytes() for path in contents} == contents
    run_cli("restore", PATH, "--backup", 1)
    assert read_source_ids(tmp_path / PATH) == ["1", "2"]


def test_retweets_copies_and_quotations_are_erased(import_csv, run_cli, find_traces, tmp_path):
    import_csv("text,date", f"{TEXT},")
    import_csv(
        "id,text,date,quoted_text",
        f"111,{TEXT},2025-01-01,",
        f"112,RT @a: {TEXT},2025-01-02,",
        f"113,رد,2025-01-02,{TEXT} ",
        "114,رد آخر,2025-01-02,ONLYQUOTED نص",
        f"115,رد ثالث,2025-01-02,@a: {TEXT} https://example.org",
    )
    result = run_cli("erase", PATH, "--id", 111, "--yes")
    assert (result["erased"], result["quotations"], find_traces()) == (3, 2, [])
    result = run_cli("erase", PATH, "--search", "ONLYQUOTED", "--yes")
    assert (result["erased"], result["quotations"], find_traces("ONLYQUOTED")) == (0, 1, [])
    assert read_source_ids(tmp_path / PATH) == ["113", "114", "115"]


def test_another_post_with_the_same_text_is_reported_and_erased_only_on_request(
    import_csv, run_cli, find_traces
):
    import_csv("id,text", f"1,{TEXT}", f"2,{TEXT}", f"3,قال «{TEXT}» أمس", "4,نص باقي")
    result = run_cli("erase", PATH, "--id", 1, "--yes")
    assert (result["erased"], result["same_text_kept"]) == (1, 2)
    assert run_cli("erase", PATH, "--id", 2, "--same-text", "--yes")["erased"] == 2
    assert import_csv("id,text", f"5,{TEXT}")["rejected"] == 1
    assert find_traces() == []


def test_an_unknown_id_is_named_and_refused_when_it_arrives(import_csv, run_cli):
    import_csv("id,text", "112,نص أول")
    result = run_cli("erase", PATH, "--id", "999,112", "--yes")
    assert (result["erased"], result["unknown_ids"]) == (1, ["999"])
    result = import_csv("id,text", "999,وصل متأخر", "112,رقم سطر في ملف آخر")
    assert (result["added"], result["rejected"]) == (1, 1)


@pytest.mark.parametrize("condition", [("--id", 111), ("--search", MARKER)])
def test_a_post_of_an_undone_import_is_erased_from_backups(
    import_csv, run_cli, find_traces, condition
):
    import_csv("id,text", "1,نص باقي")
    import_csv("id,text", f"111,{TEXT}")
    run_cli("undo-import", PATH, 2)
    assert find_traces()
    result = run_cli("erase", PATH, *condition, "--yes")
    assert (result["only_in_backups"], result["unknown_ids"], find_traces()) == (1, [], [])


def test_backups_of_a_reviewers_copy_are_erased(import_csv, run_cli, find_traces):
    import_csv("id,text", "1,نص باقي", f"111,{TEXT}")
    copy_path = run_cli("split", PATH, "--reviewers", "A", "-o", "copies")["copies"][0]["path"]
    import_csv("id,text,label", "1,نص باقي,hate", path=copy_path, reviewer="A")
    run_cli("merge", PATH, copy_path)
    shutil.rmtree("copies")
    run_cli("erase", PATH, "--id", 111, "--yes")
    assert find_traces() == []


def test_a_post_erased_without_its_id_does_not_return_with_it(import_csv, run_cli):
    import_csv("text,date", f"{TEXT},2025-01-01")
    run_cli("erase", PATH, "--before", "2026-01-01", "--yes")
    assert import_csv("id,text,date", f"111,{TEXT},2025-01-01")["rejected"] == 1


def test_erased_text_does_not_return_through_an_import(import_csv, run_cli, find_traces):
    import_csv("id,text,date", f"111,{TEXT},2025-01-01 10:00:05", "112,نص باقي,")
    run_cli("erase", PATH, "--id", 111, "--yes")
    for lines in [
        ("id,text", f"111,{TEXT} "),
        ("id,text,quoted_text", f"113,رد,{TEXT}"),
        ("text", TEXT),
        ("id,text,date", f"1.18301E+18,{TEXT},2025-01-01 10:00"),
        ("id,text", f"111,{TEXT}"),
    ]:
        import_csv(*lines)
        assert find_traces() == [], lines
    assert run_cli("status", PATH)["items"] == 2


def test_a_merge_erases_only_with_consent(import_csv, run_cli, tmp_path):
    lines = ("id,text,label,date", "1,نص أول,hate,2025-01-01", "2,نص ثاني,normal,2026-06-01")
    import_csv(*lines, reviewer="Expert")
    import_csv(*lines, path="other.ghirbal")
    run_cli("erase", "other.ghirbal", "--before", "2026-01-01", "--yes")
    path, content = tmp_path / PATH, (tmp_path / PATH).read_bytes()
    assert "--accept-erasures" in run_cli("merge", PATH, "other.ghirbal", expect_error=True)
    assert path.read_bytes() == content
    assert run_cli("merge", PATH, "other.ghirbal", "--ignore-erasures")["erased"] == 0
    for checked_path in (path, *(backup.path for backup in list_backups(path))):
        assert read_source_ids(checked_path) == ["1", "2"]
    assert run_cli("merge", PATH, "other.ghirbal", "--accept-erasures")["erased"] == 1
    for checked_path in (path, *(backup.path for backup in list_backups(path))):
        assert read_source_ids(checked_path) == ["2"]
    assert run_cli("merge", PATH, "other.ghirbal")["erased"] == 0


def test_a_merge_does_not_bring_back_an_erased_quotation(import_csv, run_cli, tmp_path):
    import_csv("id,text", f"111,{TEXT}")
    shutil.copy(PATH, "copy.ghirbal")
    import_csv("id,text,quoted_text", f"113,رد عليه,{TEXT}", path="copy.ghirbal")
    run_cli("erase", PATH, "--id", 111, "--yes")
    run_cli("merge", PATH, "copy.ghirbal")
    assert MARKER.encode() not in (tmp_path / PATH).read_bytes()
    assert read_source_ids(tmp_path / PATH) == ["113"]
