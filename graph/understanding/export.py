"""Write a BERT's weights as an ONNX graph, so that no customer's machine needs PyTorch."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from knowledge.fitted import Arrays

FUSED = "com.microsoft"
LEVELS = 63  # seven bits: with eight, a processor without VNNI overflows as it adds


class Builder:
    def __init__(self, weights: Arrays, config: dict[str, Any]) -> None:
        self.weights, self.config = weights, config
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self.nodes.append(helper.make_node(kind, names, [output := f"out{len(self.nodes)}"], **attributes))
        return output

    def embeddings(self) -> str:
        count = self.node("Shape", "ids", start=1)
        start = np.array([0])
        places = self.weights["embeddings.position_embeddings.weight"]
        places = places + self.weights["embeddings.token_type_embeddings.weight"][0]
        table = self.weights["embeddings.word_embeddings.weight"].astype(np.float16)
        words = self.node("Cast", self.node("Gather", table, "ids"), to=TensorProto.FLOAT)
        placed = self.node("Add", words, self.node("Slice", places, start, count, start))
        return self._normalised("embeddings", placed, "added")

    def layer(self, name: str, vectors: str) -> str:
        asked = [self._linear(f"{name}.attention.self.{part}", vectors) for part in ("query", "key", "value")]
        attended = self.node("MultiHeadAttention", *asked, num_heads=self.config["num_attention_heads"], domain=FUSED)
        mixed = self._linear(f"{name}.attention.output.dense", attended)
        vectors = self._normalised(f"{name}.attention.output", mixed, vectors)
        wide = self.node("Gelu", self._linear(f"{name}.intermediate.dense", vectors), domain=FUSED)
        return self._normalised(f"{name}.output", self._linear(f"{name}.output.dense", wide), vectors)

    def _linear(self, name: str, vectors: str) -> str:
        weight = self.weights[f"{name}.weight"].T
        scale = np.abs(weight).max(0) / LEVELS
        rounded = np.round(weight / scale).astype(np.int8)
        return self.node(
            "DynamicQuantizeMatMul", vectors, rounded, scale, "", self.weights[f"{name}.bias"], domain=FUSED
        )

    def _normalised(self, name: str, first: str, second: str) -> str:
        scale, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        total = self.node("Add", first, second)
        return self.node("LayerNormalization", total, scale, bias, epsilon=self.config["layer_norm_eps"])

    def _constant(self, array: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(array, name := f"constant{len(self.constants)}"))
        return name


def export(weights: Arrays, config: dict[str, Any], path: Path) -> None:
    builder = Builder(weights, config)
    vectors = builder.embeddings()
    for number in range(config["num_hidden_layers"]):
        vectors = builder.layer(f"encoder.layer.{number}", vectors)
    inputs = [
        helper.make_tensor_value_info("ids", TensorProto.INT64, [1, "tokens"]),
        helper.make_tensor_value_info("added", TensorProto.FLOAT, [1, None, None]),
    ]
    output = helper.make_tensor_value_info(vectors, TensorProto.FLOAT, [1, "tokens", config["hidden_size"]])
    graph = helper.make_graph(builder.nodes, "encoder", inputs, [output], builder.constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
    path.write_bytes(helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString())
