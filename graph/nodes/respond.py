"""Put the reply together, and note what the next turn must remember."""

from graph.context import Context
from graph.dialogue.remembering import remembered
from graph.guard import INFERRED
from graph.replies.answers import answer_block
from graph.replies.ending import ending
from graph.replies.reply import Block, Reply
from graph.replies.results import presented
from graph.state import Json, State, Update
from graph.turn import Run
from graph.wording import escape

FAILURES = {"chat.unclear", "unavailable", "over_limit"}


def respond(state: State, run: Run) -> Update:
    context, decision, exchanges = run.context, state.decision, list[Json]()
    shown = presented(state, context, exchanges)
    is_unanswered = any(not answer.quotes for answer in state.answers)
    remarks = [*decision.remarks, *state.notices]
    has_failed = is_unanswered or bool(FAILURES.intersection(remarks)) or any(r.error for r in state.results)
    end = ending(state, shown, context, has_failed=has_failed)

    opening = [key for key in dict.fromkeys(remarks) if key in context.language]
    if decision.is_upset and not any(key.startswith("acknowledge.") for key in opening):
        opening.insert(0, "sorry")
    blocks = [Block(text=context.say(key)) for key in opening]
    blocks += shown.blocks
    blocks += [Block(text=escape(note)) for note in _notes(state, context)]
    blocks += [Block(text=context.say("unread", words=words)) for words in dict.fromkeys(decision.unread)]
    blocks += [answer_block(answer, run, exchanges) for answer in state.answers if answer.quotes]
    if is_unanswered and "cannot_act" not in remarks:
        blocks.append(Block(text=context.say("decline")))

    found_nothing = [r.value is None and context.tools[r.call.request.tool].read_only for r in state.results]
    reply = Reply(
        calls=[{"tool": result.call.request.tool, "arguments": result.call.arguments} for result in state.results],
        rejected=list(state.held.rejected),
        asks=end.asks,
        sources=[source for block in blocks if block.card == "answer" for source in block.data["sources"]],
        declined=has_failed or bool(decision.options) or (bool(found_nothing) and all(found_nothing)),
        needs=list(dict.fromkeys(decision.needs)),
        language=context.language.code,
        choices=[{"id": choice.id, "label": choice.label} for choice in end.choices],
        blocks=_joined([*blocks, *end.blocks]),
    )
    memory = remembered(state, end, reply.text, context.needs)
    return {"reply": reply, "memory": memory.model_dump(), "detail": {"model": exchanges}}


def _notes(state: State, context: Context) -> list[str]:
    """What was assumed about this message's values, or why one was not taken."""
    requests = [*(result.call.request for result in state.results), *state.held.incomplete, *state.held.unconfirmed]
    values = [each for r in requests for name in context.tools[r.tool].parameters for each in r.given.get(name, [])]
    notes = [each.note for each in values if each.words in state.message]
    notes += [context.language.plain("assumed", value=each.value) for each in values if each.words == INFERRED]
    return [note for note in dict.fromkeys([*notes, *state.decision.notes]) if note]


def _joined(blocks: list[Block]) -> list[Block]:
    """Neighbouring paragraphs share a bubble."""
    joined: list[Block] = []
    for block in blocks:
        if joined and not (block.card or block.data or joined[-1].card or joined[-1].data):
            joined[-1] = Block(text=f"{joined[-1].text}\n\n{block.text}")
        else:
            joined.append(block)
    return joined
