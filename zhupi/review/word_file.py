"""A DOCX as a package: its parts of text, and a copy in which only those have changed."""

import io
import posixpath
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from lxml import etree

from zhupi.errors import InputError, first_line
from zhupi.formats.packed import open_zip

_NODES_A_CHARACTER, _LEAST_NODES = 10, 100_000
"""Tags and attributes. A run with its formatting has about twenty, and holds a few characters at least."""


class WordFile:
    def __init__(self, stream: IO[bytes], name: str, max_characters: int) -> None:
        self._name, self._archive = name, open_zip(stream, name, ".docx")
        self._nodes_left = _LEAST_NODES + _NODES_A_CHARACTER * max_characters
        with self._as_input_error():
            main = self._related("", "officeDocument")
            notes = self._related(main[0], "footnotes", "endnotes") if main else []
            self.parts: Mapping[str, Any] = {part: self._parse(part) for part in main[:1] + notes}
        if not main or etree.QName(self.parts[main[0]]).localname != "document":
            raise InputError(f"{name}: holds no Word document; save it as .docx")

    def save(self, path: Path) -> None:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as copy:
            for name in dict.fromkeys(self._archive.namelist()):
                with copy.open(name, "w") as target:
                    if name in self.parts:
                        tree = self.parts[name].getroottree()
                        tree.write(target, encoding="UTF-8", xml_declaration=True, standalone=True)
                    else:
                        with self._as_input_error(), self._archive.open(name) as source:
                            shutil.copyfileobj(source, target)

    def _related(self, part: str, *kinds: str) -> list[str]:
        folder, name = posixpath.split(part)
        if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) not in self._archive.namelist():
            return []
        links = (link for link in self._parse(listing) if link.get("Type", "").rpartition("/")[2] in kinds)
        return [posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))[1:] for link in links]

    def _parse(self, part: str) -> Any:
        content = self._archive.read(part)
        # A tree takes many times the memory of its text.
        self._nodes_left -= content.count(b"<") + content.count(b"=")
        if self._nodes_left < 0:
            raise InputError(f"{self._name}: is too large for one essay; split it or raise --max-characters")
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


def from_plain_text(text: str, is_traditional: bool) -> IO[bytes]:
    """An A4 document with a paragraph for each line."""
    from docx import Document
    from docx.oxml.ns import qn
    from docx.shared import Mm, Pt

    document, stream = Document(), io.BytesIO()
    document.core_properties.author = document.core_properties.comments = ""
    document.sections[0].page_width, document.sections[0].page_height = Mm(210), Mm(297)
    style = document.styles["Normal"]
    style.font.name, style.font.size = "Times New Roman", Pt(13)
    style.element.rPr.rFonts.set(qn("w:eastAsia"), "PMingLiU" if is_traditional else "SimSun")
    etree.SubElement(
        style.element.rPr, qn("w:lang"), {qn("w:eastAsia"): "zh-TW" if is_traditional else "zh-CN"}
    )
    style.paragraph_format.line_spacing, style.paragraph_format.space_after = 1.5, Pt(4)
    # Adding at the end would search the whole body each time.
    end = document.add_paragraph()
    *lines, end.text = text.split("\n")
    for line in lines:
        end.insert_paragraph_before(line)
    document.save(stream)
    stream.seek(0)
    return stream
