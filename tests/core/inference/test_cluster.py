import os
import signal

import pytest

pytest.importorskip("distributed")

from ghirbal_core.domain.rows import ReadOptions
from ghirbal_core.inference import cluster
from ghirbal_core.inference.scoring_model import load_pack_model
from ghirbal_models.utils.progress import JobCancelledError
from ghirbal_resources.messages import GhirbalError
from support.tweets import TEXTS


@pytest.fixture(scope="module")
def client():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "cpu_count", lambda: 2)
        with cluster.connect_to_cluster(cluster.LOCAL_ADDRESS) as cluster_client:
            yield cluster_client


@pytest.fixture
def input_paths(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "ROWS_PER_PART", 100)
    paths = [tmp_path / f"{index}.txt" for index in range(3)]
    for index, path in enumerate(paths):
        path.write_text("\n".join(TEXTS[index:1050:3]), encoding="utf-8")
    return paths


def score_on_cluster(client, files, directory, task=None, progress=lambda done, total: None):
    model = load_pack_model(None, task)
    return cluster.score_files_on_cluster(
        client, model, files, directory, ReadOptions(), print, progress
    )


def concatenate_parts(directory):
    return b"".join(path.read_bytes() for path in sorted(directory.iterdir()))


def test_the_parts_equal_one_process_even_when_a_worker_is_killed(
    client, input_paths, tmp_path, run_cli
):
    pids_to_kill = [min(client.run(os.getpid).values())]

    def kill_worker_once(done, total):
        if pids_to_kill:
            os.kill(pids_to_kill.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

    summary = score_on_cluster(
        client, input_paths, tmp_path / "parts.jsonl", progress=kill_worker_once
    )
    assert (summary, pids_to_kill) == (cluster.ClusterScoringResult(1050, 11, 0), [])
    run_cli("score", *input_paths, "-o", tmp_path / "alone.jsonl")
    assert concatenate_parts(tmp_path / "parts.jsonl") == (tmp_path / "alone.jsonl").read_bytes()


def test_a_stopped_run_resumes_and_its_parts_import_without_labels(
    client, input_paths, tmp_path, run_cli
):
    def cancel_run(done, total):
        if done >= 300:
            raise JobCancelledError

    directory = tmp_path / "parts"
    with pytest.raises(JobCancelledError):
        score_on_cluster(client, input_paths, directory, progress=cancel_run)
    result = run_cli("score", *input_paths, "-o", directory, "--cluster", client.scheduler.address)
    assert (result["parts"], result["resumed"]) == (11, 3)
    result = run_cli("import", tmp_path / "p.ghirbal", directory)
    assert (result["added"], result["labelled"]) == (1050, 0)


def test_parts_from_another_model_are_replaced_not_resumed(client, input_paths, tmp_path):
    directory = tmp_path / "parts.csv"
    score_on_cluster(client, input_paths[:1], directory)
    assert score_on_cluster(client, input_paths[:1], directory, "abuse").resumed_part_count == 0
    assert concatenate_parts(directory).count(b"p_abusive") == len(list(directory.iterdir())) == 4


def test_parts_are_never_written_among_the_files_being_read(client, input_paths, tmp_path):
    with pytest.raises(GhirbalError, match="must be separate"):
        score_on_cluster(client, [tmp_path], tmp_path / "parts")


def test_a_cluster_without_workers_is_an_error(input_paths, tmp_path, monkeypatch, run_cli):
    monkeypatch.setattr(cluster, "WORKER_TIMEOUT_SECONDS", 1)
    with cluster.start_local_cluster(0) as empty_cluster:
        options = ("-o", tmp_path / "parts", "--cluster", empty_cluster.scheduler_address)
        assert "no workers" in run_cli("score", *input_paths, *options, expect_error=True)


def test_a_local_cluster_leaves_the_default_dashboard_port_free():
    with cluster.start_local_cluster(0) as empty_cluster:
        assert empty_cluster.scheduler.http_server.port != 8787
