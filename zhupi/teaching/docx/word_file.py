"""A DOCX as a package: its parts of text, and a copy in which those have changed and others are added."""

import io
import posixpath
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO, Any

from lxml import etree

from zhupi.errors import InputError, first_line
from zhupi.formats.packed import open_zip
from zhupi.progress import stop_if_abandoned

_LEAST_NODES = 100_000
_NODES_A_CHARACTER = 10
"""Tags and attributes. A run with its formatting has about twenty, and holds a few characters at least."""
_PACKAGE = "http://schemas.openxmlformats.org/package/2006/"
_CONTENT_TYPES = "[Content_Types].xml"


class WordFile:
    """An open DOCX. Its methods raise `InputError` if it is damaged, or too large for `max_characters`.

    Attributes:
        main: The name of the main part.
        parts: The root elements of the body, the footnotes and the endnotes, by the parts' names.
    """

    def __init__(self, stream: IO[bytes], name: str, max_characters: int) -> None:
        self._name = name
        self._archive = open_zip(stream, name, ".docx")
        self._roots: dict[str, Any] = {}
        """The parts that a copy gets from their trees."""
        self._nodes_left = _LEAST_NODES + _NODES_A_CHARACTER * max_characters
        with self._as_input_error():
            main = self.related("", "officeDocument")
            notes = self.related(main[0], "footnotes", "endnotes") if main else []
            self.parts: Mapping[str, Any] = {part: self.edit(part) for part in main[:1] + notes}
        if not main or etree.QName(self.parts[main[0]]).localname != "document":
            raise InputError(f"{name}: holds no Word document; save it as .docx")
        self.main = main[0]

    def related(self, part: str, *kinds: str) -> list[str]:
        """Returns the names of the parts that `part` links to as one of the `kinds`, such as `comments`."""
        if not self._has(listing := _listing(part)):
            return []
        links = (link for link in self.read(listing) if link.get("Type", "").rpartition("/")[2] in kinds)
        folder = posixpath.dirname(part)
        return [posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))[1:] for link in links]

    def holds(self, part: str, mark: bytes) -> bool:
        """Returns whether there is such a part, with these bytes in it. The part is not parsed."""
        with self._as_input_error():
            return part in self._archive.namelist() and mark in self._archive.read(part)

    def read(self, part: str) -> Any:
        """Returns a part's root element."""
        with self._as_input_error():
            return self._roots[part] if part in self._roots else self._parse(part)

    def edit(self, part: str) -> Any:
        """Returns a part's root element, whose changes `save` keeps."""
        return self._roots.setdefault(part, self.read(part))

    def add(self, names: Iterable[str], root: Any, content_type: str, source: str, kind: str) -> str:
        """Adds a part, and returns its name.

        Args:
            names: Names for it. The first that is free is taken.
            root: The part's root element.
            content_type: Its media type.
            source: The part that links to it.
            kind: The last word of the link's type.
        """
        name = next(name for name in names if not self._has(name))
        self._roots[name] = root
        types = self.edit(_CONTENT_TYPES)
        etree.SubElement(
            types, f"{{{_PACKAGE}content-types}}Override", PartName=f"/{name}", ContentType=content_type
        )
        if not self._has(listing := _listing(source)):
            self._roots[listing] = etree.XML(f'<Relationships xmlns="{_PACKAGE}relationships"/>')
        links = self.edit(listing)
        taken = {link.get("Id") for link in links}
        # Strict documents name all their links differently.
        kinds = (link.get("Type", "") for link in self.read(_listing("")))
        base = next(kind for kind in kinds if kind.endswith("/officeDocument")).removesuffix("officeDocument")
        etree.SubElement(
            links,
            f"{{{_PACKAGE}relationships}}Relationship",
            Id=next(id for number in count(1) if (id := f"rId{number}") not in taken),
            Type=base + kind,
            Target=posixpath.relpath(f"/{name}", f"/{posixpath.dirname(source)}"),
        )
        return name

    def save(self, path: Path) -> None:
        """Writes a copy with the changed and added parts. The other parts keep their bytes."""
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as copy:
            for name in dict.fromkeys([*self._archive.namelist(), *self._roots]):
                with copy.open(name, "w") as target:
                    if name in self._roots:
                        tree = self._roots[name].getroottree()
                        tree.write(target, encoding="UTF-8", xml_declaration=True, standalone=True)
                    else:
                        with self._as_input_error(), self._archive.open(name) as source:
                            shutil.copyfileobj(source, target)

    def _has(self, part: str) -> bool:
        return part in self._roots or part in self._archive.namelist()

    def _parse(self, part: str) -> Any:
        content = self._archive.read(part)
        # A tree takes many times the memory of its text.
        self._nodes_left -= content.count(b"<") + content.count(b"=")
        if self._nodes_left < 0:
            raise InputError(
                f"{self._name}: is too large for one essay; split it or raise --max-characters",
                code="too_long",
            )
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
        if root.getroottree().docinfo.doctype:
            raise ValueError("it has a DTD, which Word does not allow")
        return root

    @contextmanager
    def _as_input_error(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (KeyError, ValueError, EOFError, zlib.error, zipfile.BadZipFile, etree.LxmlError) as error:
            raise InputError(f"{self._name}: is damaged ({first_line(error)}); save it again") from None


def _listing(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def from_plain_text(text: str, is_traditional: bool) -> IO[bytes]:
    """Returns an A4 document with a paragraph for each line."""
    from docx.shared import Pt

    from zhupi.teaching.docx.blank import new_document, set_fonts

    document = new_document(is_traditional)
    stream = io.BytesIO()
    style = document.styles["Normal"]
    style.font.size = Pt(13)
    set_fonts(style, "Times New Roman", is_traditional)
    style.paragraph_format.line_spacing = 1.5
    style.paragraph_format.space_after = Pt(4)
    # Adding at the end would search the whole body each time.
    end = document.add_paragraph()
    *lines, end.text = text.split("\n")
    for line in lines:
        stop_if_abandoned()
        end.insert_paragraph_before(line)
    document.save(stream)
    stream.seek(0)
    return stream
