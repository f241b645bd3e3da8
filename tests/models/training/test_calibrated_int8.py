import numpy as np
import pytest

from ghirbal_models.members.onnx_graph import OnnxGraph

onnx = pytest.importorskip("onnx")


def build_product_graph(weights):
    helper, float_type = onnx.helper, onnx.TensorProto.FLOAT
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["input", "weights"], ["output"])],
        "product",
        [helper.make_tensor_value_info("input", float_type, [1, "length", len(weights)])],
        [helper.make_tensor_value_info("output", float_type, [1, "length", weights.shape[1]])],
        [onnx.numpy_helper.from_array(weights, "weights")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    return model.SerializeToString()


def test_calibration_reduces_the_error_that_an_outlier_channel_causes():
    from ghirbal_models.training.quantisation import WeightPrecision, quantise_graph

    rng = np.random.default_rng(0)
    weights = rng.standard_normal((256, 64), dtype=np.float32)
    test_input, *sample_inputs = inputs = rng.standard_normal((9, 1, 20, 256), dtype=np.float32)
    inputs[..., 0] += 80
    graph = build_product_graph(weights)

    def measure_error(precision):
        quantised_graph = quantise_graph(graph, precision, sample_inputs)
        assert len(quantised_graph) < len(graph) / 3
        return np.abs(OnnxGraph(quantised_graph)(test_input) - test_input @ weights).mean()

    assert measure_error(WeightPrecision.CALIBRATED) < measure_error(WeightPrecision.INT8) / 3
