"""Fit how likely a message is to be for an added tool, on tools that no operator will have."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from graph.needs import Needs
from graph.tool import spoken
from graph.understanding.encoder import Encoder
from graph.understanding.likeness import Likeness
from graph.understanding.tagger import Tagger
from graph.understanding.tokens import candidates, codes
from graph.values import Reader

LEFT_OUT = 0.1  # of the tools' own requests, which aren't even put to the chat model
TAKEN_AWAY = 0.03  # of ordinary messages, by all the tools together


def fit_shortlist(
    tagger: Tagger,
    tools: list[dict[str, Any]],
    ordinary: Sequence[str],
    readers: Sequence[Reader],
    key: Reader,
    needs: Needs,
) -> dict[str, Any]:
    """`key` reads the value that a tool with `takes_number` takes."""
    likeness = Likeness(Encoder(tagger.base), [key], needs, tagger.facts["intents"])
    profiles = [
        likeness.profile(
            [f"{spoken(tool['name'])}. {tool['description']}", *(tool["examples"] if number % 4 else [])],
            [key.name] if tool["takes_number"] else [],
        )
        for number, tool in enumerate(tools)  # every fourth goes without examples, as an MCP server's tools do
    ]
    messages = [(text, number) for number, tool in enumerate(tools) for text in tool["requests"]]
    messages += [(text, -1) for text in ordinary]
    rows, owners = [], np.array([owner for _, owner in messages])
    for text, _ in messages:
        segment = tagger.tag(text, [], candidates(text, readers), codes(readers)).segments[0]
        rows += likeness.features(text, segment.said, profiles)
    vectoriser, is_own = DictVectorizer(sparse=False), owners[:, None] == np.arange(len(tools))
    matrix = vectoriser.fit_transform(rows)
    model = LogisticRegression(C=30, max_iter=2000).fit(matrix, is_own.ravel())
    chances = model.predict_proba(matrix)[:, 1].reshape(is_own.shape)
    sure = float(np.quantile(chances[owners < 0].max(1), 1 - TAKEN_AWAY))
    print(f"added tools: {np.mean(chances[is_own] >= sure):.0%} of their requests are taken at once")
    return {
        "weights": dict(zip(vectoriser.feature_names_, model.coef_[0].round(3).tolist(), strict=True)),
        "bias": round(float(model.intercept_[0]), 3),
        "sure": sure,
        "maybe": min(sure, float(np.quantile(chances[is_own], LEFT_OUT))),
    }
