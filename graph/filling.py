"""Put the values of a message into a tool's arguments, on top of what the conversation holds."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations, product
from math import prod

from graph.cues import has_cue
from graph.reading import Part
from graph.state import Given, Request
from graph.tool import Parameter, Tool
from graph.values import Mention

Chain = list[Mention]  # values listed together, as in "to France or Spain"
LISTING = re.compile(
    r"\s*(?:,|,?\s*(?:or|and|vs\.?|versus|/|&)(?: (?:one|also|then))?(?: (?:to|from|for|at|on))?)\s*(?:the )?", re.I
)
SPEAKER_IS_IN = re.compile(
    r"(?i)\b(?:i|im|we)(?:['’]\w+)? (?:(?:am|are|just|now|currently|live|stay|based|located|living|here) )*"
    r"(?:in|moved to) (?:the )?$"
)
SPEAKER_BONUS = 0.6
MAX_CALLS = 10
CERTAIN = 0.8


def fill(tool: Tool, part: Part, prior: Request | None) -> list[Request]:
    """Return one request, or several where the message lists alternatives."""
    held = {name: list(values) for name, values in prior.given.items() if name in tool.parameters} if prior else {}
    options: dict[str, list[Chain]] = {}
    for kind in dict.fromkeys(mention.kind for mention in part.mentions):
        if not (parameters := tool.taking(kind)):
            continue
        mentions = [m for m in part.mentions if m.kind == kind and m.value is not None]
        if not parameters[0].many:
            mentions = [replace(m, rejected=m.rejected and _is_replaced(part, m, mentions, held)) for m in mentions]
        elif has_cue("both_ways", part.text):
            mentions = [replace(m, rejected=False) for m in mentions]
        wanted, refused = [m for m in mentions if not m.rejected], {m.value for m in mentions if m.rejected}
        freed = [p.name for p in parameters if any(given.value in refused for given in held.get(p.name, []))]
        for name in freed:
            held[name] = [given for given in held[name] if given.value not in refused]
        if parameters[0].many:
            name = parameters[0].name
            kept = [] if wanted and not refused and has_cue("only", part.text) else held.get(name, [])
            held[name] = list({g.value: g for g in [*kept, *(_given(part, m) for m in wanted)]}.values())
        elif chains := _chains(part.message, wanted, len(parameters)):
            open_names = freed or [
                p.name for p in parameters if prior and p.name not in held and (p.required or p.name in prior.asked)
            ]
            options |= _share(part, chains, parameters, open_names, held, correcting=bool(freed))
    held = {name: values for name, values in held.items() if values}
    if len(moved := [key for key in tool.keys if key in options]) == 1 and all(key in held for key in tool.keys):
        # "No, it starts in Rome", when Rome was the other end: the two were mixed up.
        for other in (key for key in tool.keys if key != moved[0]):
            if held[other][0].value == options[moved[0]][-1][0].value:
                held[other] = held[moved[0]]
    variants = [held]
    if has_cue("both_ways", part.text) and any(p.many for m in part.mentions for p in tool.taking(m.kind)):
        variants.append({name: values for name, values in held.items() if not tool.parameters[name].many})
    return [
        Request(tool=tool.name, given=variant | {name: [_given(part, m)] for name, m in row.items()})
        for row in _combinations(options)
        for variant in variants
    ]


def _is_replaced(part: Part, mention: Mention, mentions: list[Mention], held: dict[str, list[Given]]) -> bool:
    """A needed value is refused only as a correction. "Tracking no 123" and "no 5 kg" refuse nothing."""
    if re.search(r"(?i)\bno (?:to |from )?$", part.message[: mention.start]):
        return False
    is_held = any(given.value == mention.value for values in held.values() for given in values)
    return is_held or (
        len(mentions) > 1
        and bool(
            re.search(r"(?i)\b(?:not|of|than|change|swap) (?:to |from |in )?(?:the )?$", part.message[: mention.start])
        )
    )


def _given(part: Part, mention: Mention) -> Given:
    assert mention.value is not None
    return Given(value=mention.value, words=part.message[mention.start : mention.end], note=mention.note)


def _chains(message: str, mentions: list[Mention], room: int) -> list[Chain]:
    chains: list[Chain] = []
    for mention in mentions:
        if chains and _listed(message, chains[-1][-1], mention, pair=room > 1 and len(mentions) == 2):
            chains[-1].append(mention)
        else:
            chains.append([mention])
    strong = [chain for chain in chains if not chain[0].weak]
    return strong if len(strong) >= room else chains


def _listed(message: str, first: Mention, second: Mention, *, pair: bool) -> bool:
    between = message[first.end : second.start]
    if re.fullmatch(r"(?i) (?:vs\.?|versus|compared (?:to|with)) (?:\w+ ){0,3}", between):
        return True
    if not LISTING.fullmatch(between) or re.search(r"(?i)between (?:the )?$", message[: first.start]):
        return False
    if pair and between.strip() in (",", "/"):  # "Paris, Berlin" is a journey
        return False
    roles = [max(m.roles, key=m.roles.__getitem__, default="") for m in (first, second)]
    leads_on = re.match(r"(?i)\s*(?:to\b|-|>|→)", message[second.end :])  # "A to B and C to D"
    return roles[0] == roles[1] or not (leads_on or re.search(r"(?i)\b(?:to|from)\b", between))


def _share(
    part: Part,
    chains: list[Chain],
    parameters: Sequence[Parameter],
    open_names: list[str],
    held: dict[str, list[Given]],
    *,
    correcting: bool,
) -> dict[str, list[Chain]]:
    """Share out the values of one kind among the arguments of that kind."""
    names = [parameter.name for parameter in parameters]

    receiving = has_cue("inbound", part.text.replace("'", ""))

    def fit(chain: Chain, name: str) -> float:
        # Unless something is said to be coming to them, customers speak from where the journey starts.
        starts_here = name == names[0] and not receiving and SPEAKER_IS_IN.search(part.message[: chain[0].start])
        return chain[0].roles.get(name, 0) + (SPEAKER_BONUS if starts_here else 1e-6)

    if len(names) == 1:
        return {names[0]: chains}
    likeliest = [max(names, key=lambda name: fit(chain, name)) for chain in chains]
    if len(chains) == 1:
        (chain,), (name,) = chains, likeliest
        # "I'm in Rome" answers whichever end was asked for; "from Rome" doesn't.
        located = re.search(r"(?i)\b(?:in|at) (?:the )?$", part.message[: chain[0].start])
        explicit = fit(chain, name) > CERTAIN and (not located or has_cue("correction", part.text))
        if len(open_names) == 1 and (correcting or not explicit):
            return {open_names[0]: chains}
        if sum(fit(chain, other) for other in names) < 0.5:
            name = (open_names or [other for other in names if other in held][-1:] or [name])[0]
        return {name: chains}
    pairs = len(chains) // len(names)
    if pairs > 1 and likeliest == likeliest[: len(names)] * pairs and len(set(likeliest)) == len(names):
        return {name: chains[n :: len(names)] for n, name in enumerate(likeliest[: len(names)])}
    same_value = len({chain[0].value for chain in chains}) == 1
    if len(set(likeliest)) == 1 and (same_value or min(fit(chain, likeliest[0]) for chain in chains) > 0.95):
        return {likeliest[0]: chains}
    best = max(
        permutations(chains[-6:], len(names)) if len(chains) >= len(names) else [tuple(chains)],
        # Two mentions of one country are rarely its two ends, when another is named.
        key=lambda order: prod(map(fit, order, names)) * len({chain[0].value for chain in order}) ** 8,
    )
    shares = {name: [chain] for name, chain in zip(names, best, strict=False)}
    for chain, name in zip(chains, likeliest, strict=True):
        if fit(chain, name) > 0.95 and chain not in best and name in shares:
            shares[name] = sorted([*shares[name], chain], key=lambda c: c[0].start)
    return shares


def _combinations(options: dict[str, list[Chain]]) -> list[dict[str, Mention]]:
    """Pair up arguments that are each given several times; otherwise a later value corrects an earlier one."""
    counts = [len(chains) for chains in options.values() if len(chains) > 1]
    paired = counts[0] if len(counts) > 1 and len(set(counts)) == 1 else 1
    rows = [
        dict(zip(options, values, strict=True))
        for n in range(paired)
        for values in product(*(chains[n] if len(chains) == paired else chains[-1] for chains in options.values()))
    ]
    return rows[: MAX_CALLS + 1]
