"""Int8 matrix products whose rounding is calibrated on sample inputs.

A few input channels of a transformer are far larger than the rest. SmoothQuant (Xiao et al. 2023)
moves half of that imbalance into the weights, and bias correction (Nagel et al. 2019) cancels the
mean error of the rounded weights.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from ghirbal_models.utils.scores import FloatArray, IntArray

_OPERATOR_DOMAIN = "com.microsoft"
_MIN_RELATIVE_PEAK = 0.02
# Unsigned weights use all 8 bits: unlike signed ones, they cannot saturate on CPUs without VNNI.
_WEIGHT_ZERO_POINT, _MAX_WEIGHT = 128, 127


@dataclass(frozen=True)
class _ChannelStatistics:
    mean: FloatArray
    peak: FloatArray  # the maximum absolute value


def quantise_with_calibration(graph: bytes, sample_inputs: Sequence[IntArray]) -> bytes:
    """Return `graph` with each product by a constant matrix in int8."""
    model = onnx.load_from_string(graph)
    matrices = {tensor.name: tensor for tensor in model.graph.initializer if len(tensor.dims) == 2}
    products = {
        index: node
        for index, node in enumerate(model.graph.node)
        if node.op_type == "MatMul" and node.input[1] in matrices
    }
    input_names = list(dict.fromkeys(node.input[0] for node in products.values()))
    statistics = _measure_channels(graph, input_names, sample_inputs)
    nodes, tensors = [], []
    for index, node in enumerate(model.graph.node):
        if index not in products:
            nodes.append(node)
            continue
        name = node.output[0]
        weights = numpy_helper.to_array(matrices[node.input[1]])
        constants = {
            f"{name}.{key}": array
            for key, array in _quantise_weights(weights, statistics[node.input[0]]).items()
        }
        tensors += [numpy_helper.from_array(array, key) for key, array in constants.items()]
        input_scales, *parameters = constants
        scaled_input = f"{name}.scaled_input"
        nodes += [
            helper.make_node("Mul", [node.input[0], input_scales], [scaled_input]),
            helper.make_node(
                "DynamicQuantizeMatMul",
                [scaled_input, *parameters],
                [name],
                domain=_OPERATOR_DOMAIN,
            ),
        ]
    used_names = {name for node in nodes for name in node.input}
    tensors += [tensor for tensor in model.graph.initializer if tensor.name in used_names]
    quantised_model = helper.make_model(
        helper.make_graph(nodes, model.graph.name, model.graph.input, model.graph.output, tensors),
        ir_version=model.ir_version,
        opset_imports=[*model.opset_import, helper.make_opsetid(_OPERATOR_DOMAIN, 1)],
    )
    return bytes(quantised_model.SerializeToString())


def _measure_channels(
    graph: bytes, tensor_names: Sequence[str], sample_inputs: Sequence[IntArray]
) -> dict[str, _ChannelStatistics]:
    """Return the statistics of the last axis of each of `tensor_names`."""
    model = onnx.load_from_string(graph)
    model.graph.output.extend(map(helper.make_empty_tensor_value_info, tensor_names))
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), providers=["CPUExecutionProvider"]
    )
    samples_by_name: dict[str, list[_ChannelStatistics]] = {name: [] for name in tensor_names}
    for sample_input in sample_inputs:
        outputs = session.run(tensor_names, {model.graph.input[0].name: sample_input})
        for name, output in zip(tensor_names, outputs, strict=True):
            rows = output.reshape(-1, output.shape[-1])
            samples_by_name[name].append(_ChannelStatistics(rows.mean(0), np.abs(rows).max(0)))
    return {
        name: _ChannelStatistics(
            np.mean([sample.mean for sample in samples], axis=0),
            np.max([sample.peak for sample in samples], axis=0),
        )
        for name, samples in samples_by_name.items()
    }


def _quantise_weights(
    weights: FloatArray, statistics: _ChannelStatistics
) -> Mapping[str, FloatArray | IntArray]:
    """Return the input scales, then the constant inputs of `DynamicQuantizeMatMul` in order."""
    relative_peaks = statistics.peak / statistics.peak.max(initial=1e-12)
    channel_scales = np.sqrt(relative_peaks.clip(min=_MIN_RELATIVE_PEAK))[:, None]
    scaled_weights = weights * channel_scales
    steps = np.abs(scaled_weights).max(axis=0).clip(min=1e-12) / _MAX_WEIGHT
    levels = np.rint(scaled_weights / steps)
    return {
        "input_scales": 1 / channel_scales[:, 0],
        "weights": (levels + _WEIGHT_ZERO_POINT).astype(np.uint8),
        "steps": steps,
        "zero_points": np.full(len(steps), _WEIGHT_ZERO_POINT, dtype=np.uint8),
        "bias": statistics.mean @ (weights - levels * steps / channel_scales),
    }
