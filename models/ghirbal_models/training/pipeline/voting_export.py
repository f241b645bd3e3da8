"""ONNX export of each voter, verification against its original, and merging into one graph."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import skl2onnx
from catboost import CatBoostClassifier
from catboost.utils import convert_to_onnx_object
from onnx import GraphProto, TensorProto, compose, helper, numpy_helper
from onnxmltools import convert_xgboost
from onnxmltools.convert.common.data_types import FloatTensorType
from scipy.special import logit
from xgboost import XGBClassifier

from ghirbal_models.members.onnx_graph import OnnxGraph
from ghirbal_models.training.pipeline.config import VotingMethod
from ghirbal_models.training.pipeline.export_check import (
    compare_probabilities,
    sample_evenly,
    validate_export,
)
from ghirbal_models.utils.scores import FloatArray

_OPSETS = {"": 17, "ai.onnx.ml": 2}
_INPUT_NAME = "input"


@dataclass(frozen=True)
class VoteAggregator:
    """Maps each voter's (n, labels) probabilities to the ensemble's logits, in NumPy and
    in ONNX.
    """

    voting: VotingMethod
    label_to_output: FloatArray  # (labels, outputs): 1 where a label is positive for an output

    @property
    def _clip_margin(self) -> float:
        """The minimum distance of an aggregated probability from 0 and from 1."""
        return 0.05 if self.voting is VotingMethod.HARD else 0.001

    def compute_logits(self, voter_probabilities: Sequence[FloatArray]) -> FloatArray:
        if self.voting is VotingMethod.HARD:
            voter_probabilities = [
                np.eye(len(self.label_to_output))[probabilities.argmax(axis=1)]
                for probabilities in voter_probabilities
            ]
        output_probabilities = np.mean(voter_probabilities, axis=0) @ self.label_to_output
        return np.asarray(
            logit(output_probabilities.clip(self._clip_margin, 1 - self._clip_margin)),
            dtype=np.float32,
        )

    def build_graph(self, input_names: Sequence[str]) -> GraphProto:
        vote_operator = "Hardmax" if self.voting is VotingMethod.HARD else "Identity"
        vote_names = [f"{input_name}/counted" for input_name in input_names]
        nodes = [
            *(
                (vote_operator, [input_name], name)
                for input_name, name in zip(input_names, vote_names, strict=True)
            ),
            ("Mean", vote_names, "by_label"),
            ("MatMul", ["by_label", "answers"], "shares"),
            ("Clip", ["shares", "least", "most"], "yes"),
            ("Sub", ["one", "yes"], "no"),
            ("Div", ["yes", "no"], "odds"),
            ("Log", ["odds"], "logits"),
        ]
        constants = {
            "answers": self.label_to_output,
            "least": self._clip_margin,
            "most": 1 - self._clip_margin,
            "one": 1,
        }
        return GraphProto(
            node=[
                helper.make_node(operator, inputs, [output]) for operator, inputs, output in nodes
            ],
            initializer=[
                numpy_helper.from_array(np.asarray(value, dtype=np.float32), name)
                for name, value in constants.items()
            ],
        )


def export_voting_member(
    voters: Mapping[str, Any], aggregator: VoteAggregator, mean_vectors: FloatArray
) -> bytes:
    sample = np.array(sample_evenly(mean_vectors))
    graphs, output_names = [], []
    for name, voter in voters.items():
        graph, output_name = _build_voter_subgraph(_convert_to_onnx(voter, sample), f"{name}/")
        exported_probabilities = OnnxGraph(_merge_graphs([graph], output_name))(sample)
        validate_export(
            name, compare_probabilities(voter.predict_proba(sample), exported_probabilities)
        )
        graphs.append(graph)
        output_names.append(output_name)
    return _merge_graphs([*graphs, aggregator.build_graph(output_names)], "logits")


def _convert_to_onnx(voter: Any, sample: FloatArray) -> onnx.ModelProto:
    model: onnx.ModelProto
    # The converters read attributes that scikit-learn has deprecated.
    with warnings.catch_warnings(action="ignore"):
        if isinstance(voter, CatBoostClassifier):
            model = convert_to_onnx_object(voter)
        elif isinstance(voter, XGBClassifier):
            shape = FloatTensorType([None, sample.shape[1]])
            model = convert_xgboost(voter, initial_types=[(_INPUT_NAME, shape)])
        else:
            options = {"zipmap": False}
            model = skl2onnx.to_onnx(voter, sample[:1], options=options, target_opset=_OPSETS)
    return model


def _build_voter_subgraph(model: onnx.ModelProto, prefix: str) -> tuple[GraphProto, str]:
    """Return the graph of `model` connected to the shared input, and its probability
    output name.
    """
    graph = compose.add_prefix_graph(model.graph, prefix)
    graph.node.insert(0, helper.make_node("Identity", [_INPUT_NAME], [graph.input[0].name]))
    if graph.node[-1].op_type == "ZipMap":  # CatBoost's last node converts each row to a map
        return graph, graph.node.pop().input[0]
    return graph, graph.output[1].name


def _merge_graphs(subgraphs: Sequence[GraphProto], output_name: str) -> bytes:
    nodes = [node for subgraph in subgraphs for node in subgraph.node]
    for node in nodes:
        node.ClearField("name")  # the converters repeat names
    value_infos = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None])]
        for name in (_INPUT_NAME, output_name)
    )
    initialisers = [value for subgraph in subgraphs for value in subgraph.initializer]
    graph = helper.make_graph(nodes, "vote", next(value_infos), next(value_infos), initialisers)
    opsets = [helper.make_opsetid(*opset) for opset in _OPSETS.items()]
    data: bytes = helper.make_model_gen_version(graph, opset_imports=opsets).SerializeToString()
    return data
