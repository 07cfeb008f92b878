"""Check every proposed call, whoever proposed it."""

from graph.context import Context
from graph.dialogue import distinct
from graph.filling import MAX_CALLS
from graph.guard import Evidence, check
from graph.state import Call, Json, Request, Turn
from graph.tool import Tool
from graph.wording import as_json


def guard(turn: Turn, context: Context) -> Json:
    proposals, turn.proposals = turn.proposals, []
    evidence = Evidence(
        [*turn.memory.said, turn.message], as_json([r.value for r in turn.results]) if turn.results else ""
    )
    verdicts, requests = [], []
    for proposal in proposals:
        record: Json = {"tool": proposal.tool, "proposed": proposal.arguments}
        if not proposal.held and proposal.tool not in context.tools:
            faults = ["there is no such tool"]
        elif not proposal.held:
            faults = ["the tool was not on offer"]
        else:
            verdict = check(context.tools[proposal.tool], proposal.arguments, proposal.held, evidence)
            faults, request = verdict.faults, verdict.request
            requests.append(request)
            record |= {"given": request.model_dump()["given"], "missing": request.asked}
        if faults:
            turn.rejected.append({"tool": proposal.tool, "arguments": proposal.arguments, "reason": "; ".join(faults)})
        verdicts.append(record | {"faults": faults})
    done = [result.call.request for result in turn.results]
    requests = distinct([*done, *requests])[len(distinct(done)) :]
    if len(requests) > MAX_CALLS:
        turn.remarks.append("too_many")
    for request in requests[:MAX_CALLS]:
        if request.asked:
            turn.incomplete.append(request)
        elif not (context.tools[request.tool].read_only or all(proposal.confirmed for proposal in proposals)):
            turn.unconfirmed.append(request)
        elif turn.may_call(call := Call(request, _arguments(context.tools[request.tool], request))):
            turn.calls.append(call)
        else:
            turn.remarks.append("over_limit")
            turn.rejected.append({"tool": request.tool, "arguments": call.arguments, "reason": "too many lookups"})
    return {"verdicts": verdicts, "awaiting_confirmation": [request.tool for request in turn.unconfirmed]}


def _arguments(tool: Tool, request: Request) -> Json:
    return {
        name: [given.value for given in values] if tool.parameters[name].many else values[0].value
        for name, values in request.given.items()
    }
