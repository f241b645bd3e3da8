"""Execution provider selection for ONNX graphs. No test here runs on a GPU."""

import onnxruntime
import pytest

from ghirbal_models.members.onnx_graph import OnnxGraph
from ghirbal_models.pack_format.manifest import read_pack

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


@pytest.mark.parametrize(
    ("file", "available", "expected_providers"),
    [
        ("bilstm.onnx", [CUDA, CPU], [(CUDA, {"use_tf32": 0}), CPU]),
        ("bilstm.onnx", [CPU], [CPU]),
        ("encoder.onnx", [CUDA, CPU], [CPU]),
    ],
    ids=["full precision", "no GPU build", "int8"],
)
def test_only_a_graph_at_full_precision_goes_to_a_gpu(
    encoder_pack, monkeypatch, file, available, expected_providers
):
    real_session_class, requests = onnxruntime.InferenceSession, []

    def create_session(model, options, providers):
        requests.append(providers)
        return real_session_class(model, options, [CPU])

    monkeypatch.setattr(onnxruntime, "InferenceSession", create_session)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: available)
    OnnxGraph(read_pack(encoder_pack)[1][file], use_gpu=True)
    assert requests == [expected_providers]
