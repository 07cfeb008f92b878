"""A small BERT from the hub, with our difference from it, on ONNX Runtime."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import onnxruntime
from filelock import FileLock
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import safe_open
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from knowledge.embedder import Vectors
from knowledge.files import replacing
from knowledge.fitted import Arrays, fingerprint

MAX_TOKENS = 512


@dataclass(frozen=True)
class HubModel:
    """A hub model's files. They are downloaded once, and then found without the network."""

    name: str
    cache: Path

    def file(self, name: str) -> str:
        cached = try_to_load_from_cache(self.name, name, cache_dir=self.cache / "hub")
        return cached if isinstance(cached, str) else hf_hub_download(self.name, name, cache_dir=self.cache / "hub")

    def config(self) -> dict[str, Any]:
        return dict(json.loads(Path(self.file("config.json")).read_bytes()))

    def weights(self) -> Arrays:
        return dict(load_file(self.file("model.safetensors")))

    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(self.file("tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer


@dataclass(frozen=True)
class Difference:
    """What training adds to a hub model: low-rank changes, small layers whole, and the facts to use them by."""

    arrays: Arrays
    facts: dict[str, Any]

    @classmethod
    def load(cls, path: Path) -> Self:
        with safe_open(path, "numpy") as file:
            facts = json.loads(file.metadata()["facts"])
        return cls({name: array.astype(np.float32) for name, array in load_file(path).items()}, facts)


class Encoder:
    """Gives each token a vector. With no difference, it is the hub model as published."""

    def __init__(self, base: HubModel, difference: Difference | None = None) -> None:
        self.tokenizer = base.tokenizer()
        made_of = fingerprint(base.name, difference and difference.facts["run"], Path(__file__).with_name("export.py"))
        path = base.cache / "fitted" / f"encoder-{made_of}.onnx"
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                from graph.understanding.export import export  # noqa: PLC0415 - slow to import, and needed once

                with replacing(path) as draft:
                    export(_merged(base.weights(), difference.arrays if difference else {}), base.config(), draft)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # turns run side by side, and idle threads spin
        options.enable_cpu_mem_arena = False  # or one long message would keep its memory for good
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])

    def encode(self, ids: list[int], added: Vectors) -> Vectors:
        """`added` goes on top of each token's own embedding."""
        (vectors,) = self._session.run(None, {"ids": np.array([ids], np.int64), "added": added[None]})
        return np.asarray(vectors[0], np.float32)

    def embed(self, text: str) -> Vectors:
        ids = self.tokenizer.encode(text).ids[:MAX_TOKENS]
        vector: Vectors = self.encode(ids, np.zeros((1, 1), np.float32)).mean(0)
        return vector / np.linalg.norm(vector)


def _merged(weights: Arrays, changes: Mapping[str, Vectors]) -> Arrays:
    merged = {name: changes.get(name, array) for name, array in weights.items()}
    for name in merged:
        if f"{name}.up" in changes:
            merged[name] = merged[name] + changes[f"{name}.up"] @ changes[f"{name}.down"]
    return merged
