"""Train the tagger."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from graph.understanding.encoder import Difference, HubModel
from graph.understanding.tagger import ASIDE
from graph.understanding.training.examples import Request, Trial
from graph.understanding.training.network import Network
from graph.understanding.training.rows import Labels, Row, to_row
from knowledge.fitted import Arrays

BATCH_TOKENS, BATCH_ROWS = 650, 32
LEARNING_RATE, HEADS_RATE, WARM_UP = 8e-4, 5e-3, 0.05
GOING_ON = 0.35  # of those rates, so that what was learned stays
SMOOTHING = 0.02
LEARNED, REVISED = 0.1, 0.3  # an example with less loss than this is shown again only with that chance


@dataclass(frozen=True)
class Batch:
    rows: Sequence[Row]
    labels: Labels

    def losses(self, network: Network) -> tuple[Tensor, Tensor]:
        """Each row's loss, and the batch's overconfidence."""
        ids = _padded([row.tokens.ids for row in self.rows])
        present = _padded([[True] * len(row.roles) for row in self.rows])
        vectors = network(ids, _padded([row.tokens.matrix(self.labels["marks"]) for row in self.rows]), present)
        by_request, overconfidence = self._request_losses(network, vectors)
        return self._token_losses(network, vectors, present) + by_request, overconfidence

    def _token_losses(self, network: Network, vectors: Tensor, present: Tensor) -> Tensor:
        """Each role counts as much as an intent does, however many tokens it has."""
        roles = _padded([[self.labels["roles"].index(role) for role in row.roles] for row in self.rows])
        weights = _padded([row.weights for row in self.rows])
        opens = _padded([[float(n in row.cuts[1:]) for n in range(len(row.roles))] for row in self.rows])
        wrong_role = functional.cross_entropy(network.heads["roles"](vectors).transpose(1, 2), roles, reduction="none")
        wrong_cut = functional.binary_cross_entropy_with_logits(
            network.heads["opens"](vectors)[..., 0], opens, reduction="none"
        )
        return (wrong_role * weights + wrong_cut * present / 2).sum(1)

    def _request_losses(self, network: Network, vectors: Tensor) -> tuple[Tensor, Tensor]:
        owners, members, intents, flags = [], [], [], []
        for owner, row in enumerate(self.rows):
            for request, start, end in zip(row.requests, row.cuts, row.cuts[1:], strict=False):
                owners.append(owner)
                members.append([start <= n < end for n in range(vectors.shape[1])])
                intents.append([intent in request.intents for intent in self.labels["intents"]])
                flags.append([float(flag in request.flags) for flag in self.labels["flags"]])
        pooled = network.pooled(vectors[owners], torch.tensor(members))
        logs = network.heads["intents"](pooled).log_softmax(1)
        wrong_intent = -logs.masked_fill(~torch.tensor(intents), -1e4).logsumexp(1)
        wrong_flags = functional.binary_cross_entropy_with_logits(
            network.heads["flags"](pooled), torch.tensor(flags), reduction="none"
        )
        losses = torch.zeros(len(self.rows)).index_add(0, torch.tensor(owners), wrong_intent + wrong_flags.sum(1))
        return losses, -logs.mean()


@dataclass(frozen=True)
class Start:
    """An earlier run to go on from, and the examples that it has learned."""

    difference: Difference
    learned: Iterable[Sequence[Request]]


def fit(
    base: HubModel, draw: Callable[[], Iterable[Trial]], epochs: int, start: Start | None = None
) -> tuple[Arrays, Labels]:
    """`draw` fills the examples in afresh for each epoch. Most are soon learned, so the time goes on the rest."""
    torch.manual_seed(0)
    random, tokenizer, last_loss = Random(0), base.tokenizer(), dict.fromkeys(start.learned if start else (), 0.0)

    def due() -> list[Row]:
        trials = (t for t in draw() if last_loss.get(t.requests, LEARNED) >= LEARNED or random.random() < REVISED)
        return [to_row(trial, tokenizer) for trial in trials]

    labels = _labels(first := due())
    labels = {head: start.difference.facts[head] for head in labels} if start else labels
    network = Network(base.weights(), base.config(), {head: len(names) for head, names in labels.items()})
    if start:
        for name, value in network.difference().items():
            value.data = torch.tensor(start.difference.arrays[name])
    groups = [
        {"params": network.learned.values(), "peak": LEARNING_RATE},
        {"params": network.parameters(), "peak": HEADS_RATE},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)
    for epoch in range(epochs):
        started, rows = time.monotonic(), due() if epoch else first
        random.shuffle(batches := list(_batches(rows, random)))
        for number, batch in enumerate(batches, 1):
            done = (epoch + number / len(batches)) / epochs
            for group in optimiser.param_groups:
                group["lr"] = (
                    group["peak"] * (GOING_ON if start else 1) * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
                )
            optimiser.zero_grad()
            losses, overconfidence = Batch(batch, labels).losses(network)
            (losses.mean() + SMOOTHING * overconfidence).backward()
            torch.nn.utils.clip_grad_norm_(network.difference().values(), 2)
            optimiser.step()
            last_loss |= zip((row.requests for row in batch), losses.tolist(), strict=True)
        loss = np.mean([last_loss[row.requests] for row in rows])
        print(f"epoch {epoch + 1}: {len(rows)} rows, loss {loss:.3f}, {time.monotonic() - started:.0f} s", flush=True)
    return {name: value.detach().numpy().astype(np.float16) for name, value in network.difference().items()}, labels


def _labels(rows: Sequence[Row]) -> Labels:
    requests = [request for row in rows for request in row.requests]
    return {
        "marks": sorted({mark for row in rows for marks in row.tokens.marks for mark in marks}),
        "roles": sorted({ASIDE, *(role for row in rows for role in row.roles)}),
        "intents": sorted({intent for request in requests for intent in request.intents}),
        "flags": sorted({flag for request in requests for flag in request.flags}),
    }


def _batches(rows: list[Row], random: Random) -> Iterator[list[Row]]:
    """Rows of about one length go together, so that little time is spent on padding."""
    batch, longest = list[Row](), 0
    for row in sorted(rows, key=lambda row: len(row.roles) * random.uniform(0.9, 1.1)):
        if len(batch) == BATCH_ROWS or len(batch) * longest > BATCH_TOKENS:
            yield batch
            batch, longest = [], 0
        batch.append(row)
        longest = max(longest, len(row.roles))
    yield batch


def _padded(rows: Sequence[object]) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
