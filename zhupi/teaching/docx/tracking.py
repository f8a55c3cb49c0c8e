"""Edits as Word's tracked changes."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from copy import deepcopy
from datetime import datetime
from itertools import count, zip_longest
from typing import Any

from lxml import etree

from zhupi.gec.records import Edit
from zhupi.progress import stop_if_abandoned
from zhupi.teaching.docx.word_text import Piece, local_name

AUTHOR = "zhupi"
TEACHER = {"zh": "老师", "en": "Teacher"}
"""The author of what was decided on the web page, by language."""
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class Tracker:
    """Writes edits into a document's `parts`, whose editable text is `pieces`.

    Attributes:
        ids: Identifiers that nothing in the parts has yet.
        date: The time of the changes, as Word writes it: on the local clock, in spite of its Z.
    """

    def __init__(self, parts: Sequence[Any], pieces: Sequence[Piece]) -> None:
        self._w = f"{{{etree.QName(parts[0]).namespace}}}"
        self._pieces = pieces
        self._starts = [piece.start for piece in pieces]
        # A piece can be a whole essay, so its element is read once and written once, however often it is cut.
        self._texts = {piece.start: piece.element.text for piece in pieces}
        self._kept: dict[int, int] = {}
        """How many characters are left of each piece that was cut, by its start."""
        taken = {element.get(f"{self._w}id") for part in parts for element in part.iter(etree.Element)}
        self.ids = (id for id in map(str, count(1)) if id not in taken)
        self.date = datetime.now().strftime("%Y-%m-%dT%H:%M:%SZ")

    def track(
        self, edits: Sequence[Edit], comments: Sequence[str] = (), authors: Sequence[str] = ()
    ) -> set[str]:
        """Makes sorted edits as tracked changes. A tracker does this, or `anchor`, once.

        Args:
            edits: Edits that the essay allows.
            comments: Nothing, or for each edit the identifier of the comment to put on it.
            authors: For each edit its author. By default, that is zhupi.

        Returns:
            The comments that were put. Word has none in a text box.
        """
        anchored = set()
        # From the last edit to the first, so that a piece keeps its start however often it is cut.
        for edit, comment, author in reversed(list(zip_longest(edits, comments, authors))):
            stop_if_abandoned()
            author = author or AUTHOR
            runs = [self._cut_out(piece, edit) for piece in self._touched(edit)]
            places = [self._wrap(run, "del", author) for run in runs] if edit.original else runs
            if edit.replacement:
                places.append(self._insert(edit.replacement, author, like=runs[0], after=places[-1]))
            if comment and not _is_in_text_box(places[0]):
                self._anchor(comment, places[0 if edit.original else -1], places[-1])
                anchored.add(comment)
            if not edit.original:
                self._discard(runs[0])
        self._write_pieces()
        return anchored

    def anchor(self, spans: Mapping[str, tuple[int, int]]) -> None:
        """Puts comments, by their identifiers, on spans that may overlap.

        An end that lies where no comment can stand moves back to the nearest text where one can.
        """
        pieces = [piece for piece in self._pieces if not _is_in_text_box(piece.element)] or self._pieces
        ends = [(span[is_end], is_end, id) for id, span in spans.items() for is_end in (False, True)]
        for offset, is_end, id in sorted(ends, reverse=True) if pieces else ():
            stop_if_abandoned()
            piece = pieces[max(bisect_right(pieces, offset, key=lambda piece: piece.start) - 1, 0)]
            offset = min(max(offset, piece.start), piece.end)
            run = self._cut_out(piece, Edit(offset, offset, "", "", "missing", 1))
            run.addprevious(self._mark("commentRangeEnd" if is_end else "commentRangeStart", id, run))
            if is_end:
                run.append(self._mark("commentReference", id, run))
            else:
                self._discard(run)
        self._write_pieces()

    def _write_pieces(self) -> None:
        for piece in self._pieces:
            if piece.start in self._kept:
                piece.element.text = self._texts[piece.start][: self._kept[piece.start]]
                piece.element.set(_SPACE, "preserve")
            if not piece.element.text:
                run = piece.element.getparent()
                run.remove(piece.element)
                if all(local_name(child) == "rPr" for child in run):
                    self._discard(run)

    def _touched(self, edit: Edit) -> Sequence[Piece]:
        """An insertion goes with the text before it, as when typing, unless that may not be edited."""
        after = bisect_left(self._starts, edit.end)
        if edit.original:
            return self._pieces[bisect_right(self._starts, edit.start) - 1 : after]
        follows = after > 0 and self._pieces[after - 1].end >= edit.start
        return [self._pieces[after - 1 if follows else after]]

    def _cut_out(self, piece: Piece, edit: Edit) -> Any:
        """A run of its own for the edit's share of the piece. The piece keeps the text before that."""
        run = piece.element.getparent()
        text = self._texts[piece.start]
        kept = self._kept.get(piece.start, len(text))
        start = max(edit.start - piece.start, 0)
        end = min(edit.end - piece.start, kept)
        following = list(piece.element.itersiblings())
        if end < kept or following:
            rest = self._run_like(run, text[end:kept])
            rest.extend(following)
            run.addnext(rest)
        own = self._run_like(run, text[start:end], "delText")
        run.addnext(own)
        self._kept[piece.start] = start
        return own

    def _insert(self, text: str, author: str, like: Any, after: Any) -> Any:
        run = self._run_like(like, text)
        for change in run.findall("{*}rPr/{*}rPrChange"):
            change.getparent().remove(change)
        self._outermost(after).addnext(run)
        return self._wrap(run, "ins", author)

    def _anchor(self, comment: str, first: Any, last: Any) -> None:
        reference = first.makeelement(f"{self._w}r")
        reference.append(self._mark("commentReference", comment, first))
        first.addprevious(self._mark("commentRangeStart", comment, first))
        self._outermost(last).addnext(reference)
        reference.addprevious(self._mark("commentRangeEnd", comment, first))

    def _mark(self, tag: str, comment: str, like: Any) -> Any:
        return like.makeelement(self._w + tag, {f"{self._w}id": comment})

    def _outermost(self, element: Any) -> Any:
        """What to add after, to follow `element`. Insertions do not nest, so another author's is split."""
        if local_name(theirs := element.getparent()) != "ins":
            return element
        if following := list(element.itersiblings()):
            rest = theirs.makeelement(theirs.tag, {**theirs.attrib, f"{self._w}id": next(self.ids)})
            rest.extend(following)
            theirs.addnext(rest)
        return theirs

    def _run_like(self, model: Any, text: str, tag: str = "t") -> Any:
        run = model.makeelement(model.tag, model.attrib)
        run.extend(map(deepcopy, model.findall(f"{self._w}rPr")))
        for change in run.iterfind(f".//*[@{self._w}id]"):
            change.set(f"{self._w}id", next(self.ids))
        if text:
            etree.SubElement(run, self._w + tag, {_SPACE: "preserve"}).text = text
        return run

    def _wrap(self, run: Any, tag: str, author: str) -> Any:
        about = {"id": next(self.ids), "author": author, "date": self.date}
        change = run.makeelement(self._w + tag, {self._w + name: value for name, value in about.items()})
        run.addprevious(change)
        change.append(run)
        return change

    def _discard(self, run: Any) -> None:
        parent = run.getparent()
        parent.remove(run)
        if local_name(parent) == "ins" and not len(parent):
            parent.getparent().remove(parent)


def _is_in_text_box(element: Any) -> bool:
    return next(element.iterancestors("{*}txbxContent"), None) is not None
