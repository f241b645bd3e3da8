"""Quantisation of an encoder's ONNX graph."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
from onnxruntime.quantization import QuantType, quantize_dynamic

from ghirbal_models.training.calibrated_int8 import quantise_with_calibration
from ghirbal_models.utils.scores import IntArray

_BLOCK_SIZE = 128
_INT8_ACCURACY_LEVEL = 4  # ONNX Runtime's `accuracy_level` for int8 arithmetic


class WeightPrecision(StrEnum):
    """Ordered from the fastest to the most accurate."""

    INT8 = "int8"
    CALIBRATED = "calibrated int8"
    # Each block of inputs has its own scale, so outliers do not reduce the precision of the rest.
    BLOCKS = "int8 in blocks"
    FLOAT32 = "float32"


def quantise_graph(
    graph: bytes, precision: WeightPrecision, sample_inputs: Sequence[IntArray]
) -> bytes:
    """`sample_inputs` are typical inputs of `graph`; only `CALIBRATED` needs any."""
    with _suppress_logging():
        match precision:
            case WeightPrecision.INT8:
                return _quantise_dynamically(graph, ["MatMul", "Gather"], reduce_range=True)
            case WeightPrecision.CALIBRATED:
                return _quantise_dynamically(
                    quantise_with_calibration(graph, sample_inputs), ["Gather"], reduce_range=False
                )
            case WeightPrecision.BLOCKS:
                return _quantise_dynamically(
                    _quantise_blockwise(graph), ["Gather"], reduce_range=False
                )
            case WeightPrecision.FLOAT32:
                return graph


@contextmanager
def _suppress_logging() -> Iterator[None]:
    """Disable logging up to WARNING: the quantisers log every node and an irrelevant
    recommendation.
    """
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


def _quantise_dynamically(graph: bytes, operators: list[str], *, reduce_range: bool) -> bytes:
    """`reduce_range` selects 7-bit weights: 8-bit products can saturate on CPUs without VNNI."""
    with TemporaryDirectory() as directory:
        input_path, output_path = Path(directory, "exact.onnx"), Path(directory, "small.onnx")
        input_path.write_bytes(graph)
        quantize_dynamic(
            input_path,
            output_path,
            op_types_to_quantize=operators,
            per_channel=True,
            reduce_range=reduce_range,
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        return output_path.read_bytes()


def _quantise_blockwise(graph: bytes) -> bytes:
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    quantiser = MatMulNBitsQuantizer(
        onnx.load_from_string(graph),
        bits=8,
        block_size=_BLOCK_SIZE,
        is_symmetric=True,
        accuracy_level=_INT8_ACCURACY_LEVEL,
    )
    quantiser.process()
    return bytes(quantiser.model.model.SerializeToString())
