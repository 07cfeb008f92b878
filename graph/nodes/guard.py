"""Check every proposed call, whoever proposed it."""

from graph.context import Context
from graph.dialogue.slots import MAX_CALLS, distinct
from graph.guard import Evidence, check
from graph.memory import Request
from graph.state import Call, Held, Json, Proposal, State, Update
from graph.tool import Tool
from graph.turn import Run
from graph.wording import as_json


def guard(state: State, run: Run) -> Update:
    tools, held, notices = run.context.tools, state.held, list(state.notices)
    results = as_json([result.value for result in state.results]) if state.results else ""
    evidence = Evidence([*state.decision.memory.said, state.message], results)
    checked = [_checked(proposal, evidence, run.context) for proposal in state.proposals]
    rejected = [
        {"tool": verdict["tool"], "arguments": verdict["proposed"], "reason": "; ".join(verdict["faults"])}
        for _, verdict in checked
        if verdict["faults"]
    ]
    done = distinct([result.call.request for result in state.results])
    requests = distinct([*done, *(request for request, _ in checked if request)])[len(done) :]
    notices += ["too_many"] * (len(requests) > MAX_CALLS)
    is_confirmed = all(proposal.confirmed for proposal in state.proposals)
    calls, incomplete, unconfirmed = [], [], []
    for request in requests[:MAX_CALLS]:
        if request.asked:
            incomplete.append(request)
        elif not (tools[request.tool].read_only or is_confirmed):
            unconfirmed.append(request)
        elif run.turn.may_call(call := Call(request, _arguments(tools[request.tool], request))):
            calls.append(call)
        else:
            notices.append("over_limit")
            rejected.append({"tool": request.tool, "arguments": call.arguments, "reason": "too many lookups"})
    verdicts = [verdict for _, verdict in checked]
    return {
        "proposals": (),
        "calls": calls,
        "notices": notices,
        "held": Held([*held.incomplete, *incomplete], [*held.unconfirmed, *unconfirmed], [*held.rejected, *rejected]),
        "detail": {"verdicts": verdicts, "awaiting_confirmation": [request.tool for request in unconfirmed]},
    }


def _checked(proposal: Proposal, evidence: Evidence, context: Context) -> tuple[Request | None, Json]:
    """Return what is left of a proposal, and the account of it for the trace."""
    account: Json = {"tool": proposal.tool, "proposed": proposal.arguments}
    if not proposal.held:
        fault = "the tool was not on offer" if proposal.tool in context.tools else "there is no such tool"
        return None, account | {"faults": [fault]}
    verdict = check(context.tools[proposal.tool], proposal.arguments, proposal.held, evidence)
    request = verdict.request
    return request, account | {
        "given": request.model_dump()["given"],
        "missing": request.asked,
        "faults": verdict.faults,
    }


def _arguments(tool: Tool, request: Request) -> Json:
    return {
        name: [each.value for each in request.given[name]] if parameter.many else request.given[name][0].value
        for name, parameter in tool.parameters.items()
        if name in request.given
    }
