"""Keep one reading of each stretch of a text."""

from collections.abc import Iterable, Iterator

from graph.values import Mention


class Taken:
    """The characters that have been read. Marking them is linear, where comparing mentions in pairs is not."""

    def __init__(self, text: str) -> None:
        self._marks = bytearray(len(text))

    def is_free(self, start: int, end: int) -> bool:
        return self._marks.find(1, start, end) < 0

    def take(self, start: int, end: int) -> bool:
        """Mark a stretch, unless some of it is marked already."""
        if not self.is_free(start, end):
            return False
        self._marks[start:end] = b"\1" * (end - start)
        return True

    def claim(self, mentions: Iterable[Mention]) -> Iterator[Mention]:
        for mention in mentions:
            if self.take(mention.start, mention.end):
                yield mention
