"""Search the documents, and decide whether they answer the question."""

from dataclasses import replace

from graph.context import Context
from graph.cues import has_cue
from graph.state import Answer, Json, Question, Turn
from knowledge.availability import UnavailableError
from knowledge.retrieval.quoting import Quotation, choose_quotes
from knowledge.retrieval.search import Finding
from knowledge.terms import content_words

ANSWER_WORDS = 100
ASIDE_WORDS = 65
REMARK_WORDS = 20


def retrieve(turn: Turn, context: Context) -> Json:
    questions, turn.questions = turn.questions, []
    searches = []
    for asked in questions:
        question = asked if _follows_up(asked) else replace(asked, after="")
        among = question.aside.among if question.aside else None
        try:
            search = context.search
            finding = (
                search.find(question.text, question.vector, after=question.after, among=among) if search else Finding()
            )
        except UnavailableError as error:
            turn.faults.append(str(error))
            turn.remarks += [] if question.aside else ["unavailable"]
            continue
        quotes = _quotes(question, finding, turn)
        if question.doubt and not quotes:
            turn.doubts.append(question.doubt)
        elif question.otherwise and not quotes:
            turn.propose(list(question.otherwise))
        elif quotes or not question.aside:
            turn.answers.append(Answer(question, quotes))
        searches.append(
            {
                "question": question.text,
                "after": question.after,
                "confidence": round(finding.confidence, 3),
                "signals": {name: round(value, 3) for name, value in finding.signals.items()},
                "answered": bool(quotes),
                "passages": [
                    {
                        "file": h.passage.file,
                        "section": h.passage.section,
                        "text": h.passage.text,
                        "score": round(h.score, 2),
                    }
                    for h in finding.hits
                ],
            }
        )
    return {"searches": searches}


def _quotes(question: Question, finding: Finding, turn: Turn) -> list[Quotation]:
    aside = question.aside
    if aside and aside.accepts:
        return choose_quotes([hit for hit in finding.hits[:1] if aside.accepts(hit)], ASIDE_WORDS)
    if finding.confidence < question.bar:
        return []
    return choose_quotes(finding.hits, ASIDE_WORDS if aside else ANSWER_WORDS - REMARK_WORDS * bool(turn.remarks))


def _follows_up(question: Question) -> bool:
    words = len(question.text.split())
    if not content_words(question.text):
        return True
    return (
        words <= 3
        or (has_cue("ellipsis", question.text) and words <= 12)
        or (has_cue("pronoun", question.text) and words <= 9)
    )
