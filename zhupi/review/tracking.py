"""Edits as Word's tracked changes."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from copy import deepcopy
from datetime import UTC, datetime
from itertools import count
from typing import Any

from lxml import etree

from zhupi.gec.records import Edit
from zhupi.review.word_text import Piece, local_name

AUTHOR = "zhupi"
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class Tracker:
    def __init__(self, parts: Sequence[Any], pieces: Sequence[Piece]) -> None:
        self._w, self._pieces = f"{{{etree.QName(parts[0]).namespace}}}", pieces
        self._starts = [piece.start for piece in pieces]
        taken = {element.get(f"{self._w}id") for part in parts for element in part.iter(etree.Element)}
        self._ids = (id for id in map(str, count(1)) if id not in taken)
        self._date = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def track(self, edits: Sequence[Edit]) -> None:
        """From the last edit to the first, so that a piece keeps its start however often it is cut."""
        for edit in reversed(edits):
            runs = [self._cut_out(piece, edit) for piece in self._touched(edit)]
            places = [self._wrap(run, "del") for run in runs] if edit.original else runs
            if edit.replacement:
                self._insert(edit.replacement, like=runs[0], after=places[-1])
            if not edit.original:
                self._discard(runs[0])
        for piece in self._pieces:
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
        element, run, text = piece.element, piece.element.getparent(), piece.element.text or ""
        start, end = max(edit.start - piece.start, 0), edit.end - piece.start
        following = list(element.itersiblings())
        if text[end:] or following:
            rest = self._run_like(run, text[end:])
            rest.extend(following)
            run.addnext(rest)
        own = self._run_like(run, text[start:end], "delText")
        run.addnext(own)
        element.text = text[:start]
        element.set(_SPACE, "preserve")
        return own

    def _insert(self, text: str, like: Any, after: Any) -> None:
        run = self._run_like(like, text)
        for change in run.findall("{*}rPr/{*}rPrChange"):
            change.getparent().remove(change)
        # Insertions do not nest, so another author's is split around ours.
        if local_name(theirs := after.getparent()) == "ins":
            if following := list(after.itersiblings()):
                rest = theirs.makeelement(theirs.tag, {**theirs.attrib, f"{self._w}id": next(self._ids)})
                rest.extend(following)
                theirs.addnext(rest)
            after = theirs
        after.addnext(run)
        self._wrap(run, "ins")

    def _run_like(self, model: Any, text: str, tag: str = "t") -> Any:
        run = model.makeelement(model.tag, model.attrib)
        run.extend(map(deepcopy, model.findall(f"{self._w}rPr")))
        for change in run.iterfind(f".//*[@{self._w}id]"):
            change.set(f"{self._w}id", next(self._ids))
        if text:
            etree.SubElement(run, self._w + tag, {_SPACE: "preserve"}).text = text
        return run

    def _wrap(self, run: Any, tag: str) -> Any:
        about = {"id": next(self._ids), "author": AUTHOR, "date": self._date}
        change = run.makeelement(self._w + tag, {self._w + name: value for name, value in about.items()})
        run.addprevious(change)
        change.append(run)
        return change

    def _discard(self, run: Any) -> None:
        parent = run.getparent()
        parent.remove(run)
        if local_name(parent) == "ins" and not len(parent):
            parent.getparent().remove(parent)
