"""Baseline tools, timed on the same texts."""

import os
import secrets
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import batched
from pathlib import Path
from typing import Any

import corpora

from timing.throughput import Throughput, measure_throughput

BERT_BASE = "google-bert/bert-base-multilingual-cased"
BATCH_SIZE = 16
_LABEL_CONFIG = (
    '<View><Text name="text" value="$text"/><Choices name="label" toName="text">'
    '<Choice value="normal"/><Choice value="hate"/></Choices></View>'
)


def _load_bert(texts: Sequence[str]) -> tuple[Any, Iterator[Any]]:
    """Return BERT-base, and `texts` in batches of 16 padded to the longest."""
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(BERT_BASE)
    batches = (
        tokenizer(list(batch), padding=True, truncation=True, max_length=100, return_tensors="pt")
        for batch in batched(texts, BATCH_SIZE, strict=False)
    )
    return AutoModelForSequenceClassification.from_pretrained(BERT_BASE), batches


def measure_bert_scoring(texts: Sequence[str]) -> Throughput:
    """Time all but the first batch of `texts`, which warms the model up."""
    import torch

    model, batches = _load_bert(texts)
    with torch.inference_mode():
        model.eval()(**next(batches))
        return measure_throughput(lambda: sum(len(model(**batch).logits) for batch in batches))


def measure_bert_training_rate(texts: Sequence[str]) -> float:
    """Return the posts a second of fine-tuning, after the first batch."""
    import torch

    model, batches = _load_bert(texts)
    optimiser = torch.optim.AdamW(model.train().parameters(), lr=5e-5)
    end_times = []
    for batch in batches:
        model(**batch, labels=torch.arange(len(batch.input_ids)) % 2).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        end_times.append(time.perf_counter())
    return (len(texts) - BATCH_SIZE) / (end_times[-1] - end_times[0])


def measure_tfidf_scoring(texts: Sequence[str]) -> Throughput:
    """Time character 2–5-gram TF-IDF and logistic regression, once fitted."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    rows = corpora.load_lhs().train
    vectoriser = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2)
    model = make_pipeline(vectoriser, LogisticRegression()).fit(rows.texts, rows.labels)
    return measure_throughput(lambda: len(model.predict_proba(texts)))


@contextmanager
def _run_label_studio(program: Path, directory: Path) -> Iterator[tuple[str, dict[str, str]]]:
    import requests

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token, base_url = secrets.token_hex(20), f"http://127.0.0.1:{port}"
    offline_environment = {"COLLECT_ANALYTICS": "0", "LATEST_VERSION_CHECK": "0", "SENTRY_DSN": ""}
    command = [
        *(program, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)),
        *("--data-dir", directory, "--username", "bench@example.org", "--password", token),
        *("--user-token", token, "--enable-legacy-api-token"),
    ]
    output_options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        command, env=os.environ | offline_environment, **output_options
    ) as server:
        try:
            while server.poll() is None:
                with suppress(requests.ConnectionError):
                    requests.get(f"{base_url}/health", timeout=60)
                    break
                time.sleep(1)
            yield base_url, {"Authorization": f"Token {token}"}
        finally:
            server.kill()


def time_label_studio(program: Path, directory: Path, texts: Sequence[str]) -> tuple[float, float]:
    """Return the seconds to import labelled `texts` into a running server on its default SQLite,
    and the seconds to export them.
    """
    import requests

    def build_task(row, text):
        value = {"choices": ["normal" if row % 25 else "hate"]}
        result = {"from_name": "label", "to_name": "text", "type": "choices", "value": value}
        return {"data": {"text": text}, "annotations": [{"result": [result]}]}

    tasks = [build_task(row, text) for row, text in enumerate(texts)]
    with (
        _run_label_studio(program, directory) as (base_url, headers),
        requests.Session() as session,
    ):
        session.headers.update(headers)
        create_response = session.post(
            f"{base_url}/api/projects", json={"title": "speed", "label_config": _LABEL_CONFIG}
        )
        create_response.raise_for_status()
        project_url = f"{base_url}/api/projects/{create_response.json()['id']}"
        start_time = time.perf_counter()
        session.post(f"{project_url}/import", json=tasks).raise_for_status()
        import_end_time = time.perf_counter()
        export_response = session.get(f"{project_url}/export", params={"exportType": "JSON"})
        export_end_time = time.perf_counter()
    assert len(export_response.json()) == len(texts)
    return import_end_time - start_time, export_end_time - import_end_time
