"""An editor's jobs. Each changes the documents, ingests them, and reports."""

from collections.abc import Mapping
from dataclasses import dataclass

from graph.graph import rehearse
from knowledge.formats import DocumentError
from parceldesk.carrier.files.tables import key
from parceldesk.desk import Desk
from parceldesk.errors import OperatorError
from parceldesk.ingest.loader import IngestResult, Watch
from parceldesk.staff.documents import Shelf
from parceldesk.staff.grouping import Group


@dataclass(frozen=True)
class Editor:
    desk: Desk

    @property
    def shelf(self) -> Shelf:
        if not (search := self.desk.context().search):
            raise OperatorError("Ollama doesn't answer, so the documents can't be worked on. Start it, then reload.")
        return Shelf(self.desk.settings.docs_folder, self.desk.settings.index, search.embedder)

    def ingest(self, watch: Watch) -> IngestResult:
        return self.desk.loader.ingest_tables() + self._ingest(watch)

    def upload(self, files: Mapping[str, bytes], watch: Watch) -> IngestResult:
        refusals = []
        with watch("Checking the files", " files") as show:
            for done, (name, content) in enumerate(files.items()):
                show(done, len(files))
                try:
                    self.shelf.add(name, content)
                except DocumentError as error:
                    refusals.append(str(error))
        refused = IngestResult(refusals, bool(refusals))
        return refused if len(refusals) == len(files) else refused + self._ingest(watch)

    def remove(self, name: str, watch: Watch) -> IngestResult:
        self.shelf.remove(name)
        return self._ingest(watch, allow_empty=True)

    def answer(self, group: Group, question: str, answer: str, watch: Watch) -> IngestResult:
        """Close the gaps whose own wording now finds the answer. The others stay open, as customers would see."""
        name, wordings, answered = self.shelf.add_answer(question, answer), group.questions, set()
        self._ingest(watch)
        with watch("Asking the questions again", " questions") as show:
            for done, wording in enumerate(wordings):
                show(done, len(wordings))
                if any(source["file"] == name for source in rehearse(self.desk.context(), wording).reply.sources):
                    answered.add(key(wording))
        self.desk.records.gaps.close([gap.turn for gap in group.gaps if key(gap.question) in answered], name)
        if left := [f"  {wording}" for wording in wordings if key(wording) not in answered]:
            lines = [f"Saved as {name}. These wordings don't find it yet, so they stay open:", *left[:10]]
            return IngestResult([*lines, "Answer them in the customers' own words, or dismiss them."], refused=True)
        return IngestResult([f"Gap closed. The answer is saved as {name}, and customers get it from now on."], False)

    def _ingest(self, watch: Watch, *, allow_empty: bool = False) -> IngestResult:
        return self.desk.loader.ingest_documents(self.shelf.embedder, allow_empty=allow_empty, watch=watch)
