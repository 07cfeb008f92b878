"""Search the documents, and decide whether they answer the question."""

from graph.commands import Command
from graph.context import Context
from graph.state import Answer, Json, Question, State, Update
from graph.turn import Run
from knowledge.availability import UnavailableError
from knowledge.retrieval.quoting import Quotation, choose_quotes
from knowledge.retrieval.search import Finding

ANSWER_WORDS = 100
ASIDE_WORDS = 65
EVEN, OVERRULING = 0.5, 0.8  # how surely the documents must answer a question, and a doubtful one


def retrieve(state: State, run: Run) -> Update:
    answers, commands, searches, faults, notices = list(state.answers), list[Command](), [], [], list(state.notices)
    for question in state.questions:
        try:
            finding = _find(question, run.context)
        except UnavailableError as error:
            faults.append(str(error))
            notices += [] if question.aside else ["unavailable"]
            continue
        quotes = _quotes(question, finding)
        if question.otherwise and not quotes:
            commands += question.otherwise
        elif quotes or not question.aside:
            answers.append(Answer(question, quotes))
        searches.append(_account(question, finding, answered=bool(quotes)))
    detail = {"searches": searches, "faults": faults}
    return {"questions": (), "answers": answers, "commands": commands, "notices": notices, "detail": detail}


def _find(question: Question, context: Context) -> Finding:
    if context.search:
        among = question.aside.among if question.aside else None
        return context.search.find(question.text, after=question.after, among=among)
    if context.model:  # an application with no documents
        return Finding()
    raise UnavailableError("the models are not there yet")


def _quotes(question: Question, finding: Finding) -> list[Quotation]:
    aside = question.aside
    if aside and aside.accepts:
        return choose_quotes([hit for hit in finding.hits[:1] if aside.accepts(hit)], ASIDE_WORDS)
    if finding.confidence < (OVERRULING if question.is_doubtful else EVEN):
        return []
    return choose_quotes(finding.hits, ASIDE_WORDS if aside else ANSWER_WORDS)


def _account(question: Question, finding: Finding, *, answered: bool) -> Json:
    return {
        "question": question.text,
        "after": question.after,
        "confidence": round(finding.confidence, 3),
        "signals": {name: round(value, 3) for name, value in finding.signals.items()},
        "answered": answered,
        "passages": [
            {"file": h.passage.file, "section": h.passage.section, "text": h.passage.text, "score": round(h.score, 2)}
            for h in finding.hits
        ],
    }
