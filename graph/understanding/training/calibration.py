"""Fit the tagger's temperature and thresholds, on examples that it wasn't trained on."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize_scalar

from graph.needs import Needs, agree
from graph.understanding.local import bar, likeliest
from graph.understanding.tagger import ASIDE, Segment, Tagger, Tagging, softmax
from graph.understanding.tokens import candidates, codes
from graph.understanding.training.examples import Trial

MISTAKE = 3  # what acting on a misreading costs, where passing up a right reading costs one
EVEN = ("wanted", "described", "sure_of_lookup")  # for these, passing one up is as bad as a mistake


def calibrate(tagger: Tagger, trials: Sequence[Trial], needs: Needs) -> None:
    """Put what is fitted among the tagger's facts."""
    tagger.facts["temperature"] = 1
    tagger.facts["temperature"] = _temperature(_segments(_tagged(tagger, trials)))
    tagged = _tagged(tagger, trials)
    outcomes = _role_outcomes(tagged)
    for segment, wanted in _segments(tagged):
        if "." in wanted[0]:
            intent, chance = next(iter(segment.intents.items()))
            outcomes["scan"].append((chance, intent in wanted))
        else:
            intent, chance = likeliest(segment.said, needs)
            outcomes[bar(intent, needs)].append((chance, any(agree(intent, other, needs) for other in wanted)))
    for name, own in outcomes.items():
        tagger.facts[name] = _threshold(own, 1 if name in EVEN else MISTAKE)
        passed = [right for chance, right in own if chance >= tagger.facts[name]]
        print(f"{name}: {len(passed)} of {len(own)} pass, and {np.mean(passed):.1%} of those are right")


def _role_outcomes(tagged: Sequence[tuple[Trial, Tagging]]) -> dict[str, list[tuple[float, bool]]]:
    """How sure the tagger was, and whether it was right: of each candidate, and of each phrase that is none."""
    outcomes: dict[str, list[tuple[float, bool]]] = defaultdict(list)
    for trial, tagging in tagged:
        mentions = candidates(trial.sample.text, trial.readers)
        for mention in mentions:
            is_wanted = bool(_roles_at(trial, mention.start, mention.end) - {ASIDE})
            outcomes["wanted"].append((1 - tagging.roles_of(mention).get(ASIDE, 1), is_wanted))
        for role, start, end, chance in tagging.phrases():
            if "scan" in trial.cues:  # these words are shown, so one too many is a mistake
                words = re.finditer(r"\w+", trial.sample.text[start:end])
                is_inside = all(_roles_at(trial, start + word.start(), start + word.end()) for word in words)
                outcomes["scan_phrase"].append((chance, is_inside))
            elif "." in role or not any(start < mention.end and mention.start < end for mention in mentions):
                name = "described" if "." in role else "phrase"
                outcomes[name].append((chance, role in _roles_at(trial, start, end)))
    return outcomes


def _roles_at(trial: Trial, start: int, end: int) -> set[str]:
    return {role for role, first, last in trial.sample.roles if start < last and first < end}


def _tagged(tagger: Tagger, trials: Sequence[Trial]) -> list[tuple[Trial, Tagging]]:
    return [
        (t, tagger.tag(t.sample.text, t.cues, candidates(t.sample.text, t.readers), codes(t.readers))) for t in trials
    ]


def _segments(tagged: Sequence[tuple[Trial, Tagging]]) -> list[tuple[Segment, tuple[str, ...]]]:
    return [(tagging.segments[0], trial.requests[0].intents) for trial, tagging in tagged]


def _temperature(segments: Sequence[tuple[Segment, tuple[str, ...]]]) -> float:
    logs = np.log(np.array([list(segment.intents.values()) for segment, _ in segments], np.float32) + 1e-20)
    is_right = np.array([[intent in wanted for intent in segment.intents] for segment, wanted in segments])

    def surprise(temperature: float) -> float:
        return float(-np.log((softmax(logs / temperature) * is_right).sum(1) + 1e-9).mean())

    return float(minimize_scalar(surprise, bounds=(0.5, 3), method="bounded").x)


def _threshold(outcomes: Sequence[tuple[float, bool]], mistake: int) -> float:
    """The bar that costs least, between acting on mistakes and passing up what was right."""

    def cost(least: float) -> int:
        return sum(right if chance < least else mistake * (not right) for chance, right in outcomes)

    return min((step / 20 for step in range(20)), key=cost)
