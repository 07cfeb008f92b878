"""How a reply ends: what it asks, what a yes would accept, and its buttons."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from graph import commands as c
from graph.context import Context
from graph.language import Markdown
from graph.memory import CHANGE, FILING, OPTION, PERSON, Choice, Request
from graph.needs import COMPLAINT, reported
from graph.replies.reply import Block, Presentation
from graph.state import State
from graph.tool import spoken

FAILURES_BEFORE_OFFER = 2


@dataclass
class Ending:
    blocks: list[Block] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    asks: list[str] = field(default_factory=list)
    invites: list[str] = field(default_factory=list)
    offer: str = ""
    filing: str = ""
    failures: int = 0


def ending(state: State, shown: Presentation, context: Context, *, has_failed: bool) -> Ending:
    decision, held = state.decision, state.held
    memory = decision.memory
    waiting = [[(r.tool, r.given, r.asked) for r in requests] for requests in (held.incomplete, memory.pending)]
    is_stuck = has_failed or decision.is_stalled or (bool(held.incomplete) and waiting[0] == waiting[1])
    end = Ending(failures=memory.failures + 1 if is_stuck else 0)
    if decision.hands_off:
        _hand_off(end, state, context)
    elif held.unconfirmed:  # one "yes" must not answer two questions
        _confirm(end, held.unconfirmed, context)
    elif decision.options:
        _offer_options(end, state, context)
    else:
        end.asks, end.invites, end.choices = list(shown.asks), list(shown.invites), list(shown.choices)
        if held.incomplete:
            _ask(end, held.incomplete, context)
        is_lost = decision.is_stalled or end.failures >= FAILURES_BEFORE_OFFER or _found_no_answer(state)
        offer = decision.offer or shown.offer
        is_news = COMPLAINT not in memory.filed or decision.needs[:1] == [COMPLAINT]
        if decision.is_upset and is_news and offer in ("", PERSON):
            offer = COMPLAINT
        _offer(end, offer or (PERSON if is_lost else ""), state, context)
    return end


def button(id_: str, context: Context, *commands: c.Command) -> Choice:
    return Choice(id=id_, label=context.language.plain(f"button.{id_}"), commands=list(commands))


def _found_no_answer(state: State) -> bool:
    return "unavailable" in state.notices or any(not answer.quotes for answer in state.answers)


def _hand_off(end: Ending, state: State, context: Context) -> None:
    decision = state.decision
    memory = decision.memory
    if decision.filing:
        keys = [f"filed.{decision.filing.kind}"]
    else:
        keys = ["handoff.added" if memory.handed_off else "handoff.opened"]
    if not memory.contacts:
        keys.append("handoff.no_contact")
        end.invites = ["contact"]
    elif decision.has_new_contact or not memory.handed_off:
        keys.append("handoff.contact")
    contacts = context.language.listing(memory.contacts, "or")
    end.blocks.append(Block(text=" ".join(context.say(key, contacts=contacts) for key in keys)))


def _confirm(end: Ending, changes: Sequence[Request], context: Context) -> None:
    def described(request: Request) -> Markdown:
        language = context.language
        values = [
            f"{spoken(name)}: {language.listing([g.value for g in given])}" for name, given in request.given.items()
        ]
        return context.say(
            "change.with_values" if values else "change.bare", tool=spoken(request.tool), values=", ".join(values)
        )

    end.blocks.append(Block(text=context.say("change.confirm", changes=Markdown("; ".join(map(described, changes))))))
    end.choices = [button("yes", context, c.Confirm(is_plain=True)), button("no", context, c.Deny())]
    end.offer = CHANGE


def _offer_options(end: Ending, state: State, context: Context) -> None:
    end.blocks.append(Block(text=context.say("choose")))
    for intent, commands in state.decision.options.items():
        name = intent if f"option.{intent}" in context.language else reported(intent, context.needs)
        end.choices.append(Choice(id=OPTION + name, label=context.language.plain(f"option.{name}"), commands=commands))
    end.choices.append(button(PERSON, context, c.HandOff()))


def _ask(end: Ending, requests: Sequence[Request], context: Context) -> None:
    """Ask once for all that is missing, and repeat what was understood."""
    language, tools = context.language, [context.tools[request.tool] for request in requests]
    missing = {name: tool.parameters[name] for tool, r in zip(tools, requests, strict=True) for name in r.asked}
    end.asks += [p.name if p.required or p.key or not p.reader else p.reader.name for p in missing.values()]
    if len(missing) == 1 and all(f"ask.{tool.name}" in language for tool in tools):
        end.blocks.append(Block(text=context.say(f"ask.{tools[0].name}")))
        return
    echoes = [
        parameter.echo.format(language.listing([parameter.kind.show(each.value) for each in request.given[name]]))
        for tool, request in zip(tools, requests, strict=True)
        for name, parameter in tool.parameters.items()
        if name in request.given
    ]
    text = context.say(
        "ask.rest" if echoes else "ask.all",
        purpose=language.listing(list(dict.fromkeys(tool.purpose for tool in tools))),
        understood=", ".join(dict.fromkeys(echoes)),
        missing=language.listing([parameter.ask for parameter in missing.values()]),
    )
    end.blocks.append(Block(text=text))


def _offer(end: Ending, offer: str, state: State, context: Context) -> None:
    filed = set(state.decision.memory.filed) - {COMPLAINT}  # there may be more to complain of
    end.choices = [choice for choice in end.choices if choice.id not in filed]
    if offer in filed:
        end.blocks.append(Block(text=context.say("filed.already")))
        return
    if not offer:
        return
    if offer == state.decision.offer != PERSON:  # its button was pressed
        end.blocks.append(Block(text=context.say(f"confirm.{offer}")))
        end.offer, end.filing, end.asks = FILING, offer, ["confirmation"]
        end.choices = [button("yes", context, c.Confirm()), button("no", context, c.Deny())]
        return
    # After a question of its own, the reply only mentions the other way.
    wording = (
        f"offer_instead.{offer}" if end.asks and f"offer_instead.{offer}" in context.language else f"offer.{offer}"
    )
    end.blocks.append(Block(text=context.say(wording), data={"offer": offer}))
    end.offer, end.filing = (PERSON, "") if offer == PERSON else (FILING, offer)
    first = [] if offer in (PERSON, COMPLAINT) else [button(offer, context, c.File(kind=offer))]
    choices = [*first, *end.choices, button(PERSON, context, c.HandOff())]
    end.choices = list({choice.id: choice for choice in choices}.values())
