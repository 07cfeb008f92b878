"""The tagger in PyTorch: a frozen BERT with low-rank changes (LoRA), and its heads."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from knowledge.fitted import Arrays

RANK = 32
DROPOUT = 0.1


class Network(nn.Module):
    def __init__(self, weights: Arrays, config: dict[str, Any], sizes: Mapping[str, int]) -> None:
        super().__init__()
        self.config, width = config, config["hidden_size"]
        self.frozen = {name: torch.tensor(array) for name, array in weights.items()}
        self.learned: dict[str, nn.Parameter] = {}
        for name, weight in self.frozen.items():
            if weight.ndim == 1 and not name.startswith("pooler"):
                self.learned[name] = nn.Parameter(weight.clone())
            elif name.startswith("encoder"):
                self.learned[f"{name}.down"] = nn.Parameter(torch.randn(RANK, weight.shape[1]) / weight.shape[1] ** 0.5)
                self.learned[f"{name}.up"] = nn.Parameter(torch.zeros(weight.shape[0], RANK))
        self.heads = nn.ModuleDict(
            {
                "marks": nn.Linear(sizes["marks"], width, bias=False),
                "opens": nn.Linear(width, 1),
                "roles": nn.Linear(width, sizes["roles"]),
                "intents": nn.Linear(2 * width, sizes["intents"]),
                "flags": nn.Linear(2 * width, sizes["flags"]),
            }
        )
        nn.init.normal_(self.heads["marks"].weight, std=0.01)

    def difference(self) -> dict[str, Tensor]:
        return {**self.learned, **dict(self.named_parameters())}

    def forward(self, ids: Tensor, marks: Tensor, present: Tensor) -> Tensor:
        vectors = (
            self.frozen["embeddings.word_embeddings.weight"][ids]
            + self.frozen["embeddings.position_embeddings.weight"][: ids.shape[1]]
            + self.frozen["embeddings.token_type_embeddings.weight"][0]
        )
        vectors = self._dropped(self._normalised("embeddings", vectors + self.heads["marks"](marks)))
        for number in range(self.config["num_hidden_layers"]):
            vectors = self._layer(f"encoder.layer.{number}", vectors, present)
        return vectors

    def pooled(self, vectors: Tensor, members: Tensor) -> Tensor:
        """`members` says which of each row's tokens belong to its request."""
        mean = (vectors * members[..., None]).sum(1) / members.sum(1, keepdim=True)
        return self._dropped(torch.cat([mean, vectors.masked_fill(~members[..., None], -1e4).amax(1)], 1))

    def _layer(self, name: str, vectors: Tensor, present: Tensor) -> Tensor:
        query, key, value = (
            self._linear(f"{name}.attention.self.{part}", vectors)
            .unflatten(2, (self.config["num_attention_heads"], -1))
            .transpose(1, 2)
            for part in ("query", "key", "value")
        )
        attended = functional.scaled_dot_product_attention(query, key, value, present[:, None, None])
        mixed = self._linear(f"{name}.attention.output.dense", attended.transpose(1, 2).flatten(2))
        vectors = self._normalised(f"{name}.attention.output", vectors + mixed)
        wide = functional.gelu(self._linear(f"{name}.intermediate.dense", vectors))
        return self._normalised(f"{name}.output", vectors + self._linear(f"{name}.output.dense", wide))

    def _linear(self, name: str, vectors: Tensor) -> Tensor:
        down, up = self.learned[f"{name}.weight.down"], self.learned[f"{name}.weight.up"]
        flat = vectors.flatten(0, 1)
        published = functional.linear(flat, self.frozen[f"{name}.weight"], self.learned[f"{name}.bias"])
        return torch.addmm(published, flat @ down.T, up.T).unflatten(0, vectors.shape[:2])

    def _normalised(self, name: str, vectors: Tensor) -> Tensor:
        scale, bias = (self.learned[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(vectors, scale.shape, scale, bias, self.config["layer_norm_eps"])

    def _dropped(self, vectors: Tensor) -> Tensor:
        return functional.dropout(vectors, DROPOUT, self.training)
