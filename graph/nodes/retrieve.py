"""Search the documents, and decide whether they answer the question."""

from dataclasses import replace

from graph.context import Context
from graph.cues import says
from graph.state import Answer, Json, Question, Turn


def retrieve(turn: Turn, context: Context) -> Json:
    questions, turn.questions = turn.questions, []
    searches = []
    for asked in questions:
        question = asked if _follows_up(asked) else replace(asked, after="")
        finding = context.library.search(question.text, question.vector, question.after)
        if finding.quoted or not question.aside:
            turn.answers.append(Answer(question, finding.quoted))
        passages = [
            {
                "file": hit.passage.file,
                "section": hit.passage.section,
                "text": hit.passage.text,
                "score": round(hit.score, 3),
            }
            for hit in finding.hits[:8]
        ]
        searches.append(
            {
                "question": question.text,
                "confidence": round(finding.confidence, 3),
                "answered": bool(finding.quoted),
                "passages": passages,
            }
        )
    return {"searches": searches}


def _follows_up(question: Question) -> bool:
    words = len(question.text.split())
    return (
        words <= 3
        or (says("ellipsis", question.text) and words <= 12)
        or (says("pronoun", question.text) and words <= 9)
    )
