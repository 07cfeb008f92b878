"""A sample as the network learns from it."""

from collections.abc import Sequence
from dataclasses import dataclass

from tokenizers import Tokenizer

from graph.understanding.tagger import ASIDE
from graph.understanding.tokens import Tokens, candidates, codes, tokenised
from graph.understanding.training.examples import Request, Trial

Labels = dict[str, list[str]]  # each head's, in the order of its columns
PLAIN_WORD = 0.15  # how much a token that is no candidate counts; most are


@dataclass(frozen=True)
class Row:
    tokens: Tokens
    requests: Sequence[Request]
    cuts: list[int]  # the token at which each request starts, then the end
    roles: list[str]
    weights: list[float]


def to_row(trial: Trial, tokenizer: Tokenizer) -> Row:
    """The real readers find the candidates, so that the tagger meets their false ones."""
    sample = trial.sample
    mentions = candidates(sample.text, trial.readers)
    tokens = tokenised(tokenizer, sample.text, mentions, codes(trial.readers), trial.cues)
    roles, weights = [ASIDE] * len(tokens.ids), [PLAIN_WORD] * len(tokens.ids)
    for role, start, end in [*((ASIDE, mention.start, mention.end) for mention in mentions), *sample.roles]:
        for n in (members := tokens.within(start, end)):
            roles[n], weights[n] = role, max(PLAIN_WORD, 1 / len(members))
    later = (tokens.within(start, len(sample.text))[0] for start in sample.starts[1:])
    return Row(tokens, trial.requests, [0, *later, len(roles)], roles, weights)
