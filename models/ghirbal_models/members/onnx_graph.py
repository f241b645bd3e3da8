"""Execution of ONNX graphs."""

import re
from typing import Any

from numpy.typing import NDArray

from ghirbal_models.utils.scores import FloatArray

_CUDA_PROVIDER = "CUDAExecutionProvider"
# On a GPU these operators fall back to the CPU or give different results.
_INT8_OPERATORS = re.compile(b"MatMulInteger|DynamicQuantizeMatMul|MatMulNBits")


class OnnxGraph:
    """An ONNX graph with one input and one output. Runs are single-threaded, for determinism."""

    def __init__(self, model: bytes, *, use_gpu: bool = False) -> None:
        """With `use_gpu`, run on CUDA if ONNX Runtime supports it and `model` has no
        int8 operator.
        """
        import onnxruntime  # deferred: a process that only opens a pack does not need it

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        options.enable_cpu_mem_arena = False  # an arena never returns the memory of its largest run
        options.enable_mem_pattern = False  # a pattern is cached for every input shape
        providers: list[object] = ["CPUExecutionProvider"]
        if (
            use_gpu
            and _CUDA_PROVIDER in onnxruntime.get_available_providers()
            and not _INT8_OPERATORS.search(model)
        ):
            providers.insert(
                0, (_CUDA_PROVIDER, {"use_tf32": 0})
            )  # TF32 would round scores differently
        self._session = onnxruntime.InferenceSession(model, options, providers)
        # The session keeps `model` only to rebuild itself for another provider.
        self._session.disable_fallback()
        self._session._model_bytes = None
        self._input_name = self._session.get_inputs()[0].name
        self._output_names = [self._session.get_outputs()[0].name]

    def __call__(self, values: NDArray[Any]) -> FloatArray:
        output: FloatArray = self._session.run(self._output_names, {self._input_name: values})[0]
        return output
