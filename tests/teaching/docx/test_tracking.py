import io
import zipfile
import zlib
from copy import deepcopy

import pytest
from docx import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from zhupi.errors import InputError
from zhupi.gec.feedback.notes import notes
from zhupi.gec.records import Edit, apply_edits
from zhupi.teaching.documents import read_essay
from zhupi.teaching.docx.tracking import Tracker
from zhupi.teaching.docx.word_text import WordText
from zhupi.teaching.essay import Essay, Feedback
from zhupi.teaching.review.marked import write_marked

THEIRS = 'w:author="Teacher" w:id'
BOLD = f'<w:rPr><w:b/><w:rPrChange {THEIRS}="4"><w:rPr/></w:rPrChange></w:rPr>'
BODY = f"""
<w:p><w:pPr><w:tabs><w:tab w:val="left" w:pos="9"/></w:tabs></w:pPr>
<w:r><w:t xml:space="preserve">甲 乙</w:t></w:r><w:bookmarkStart w:id="1" w:name="a"/>
<w:r>{BOLD}<w:t>丙丁</w:t><w:drawing/><w:t>戊</w:t><w:tab/><w:t>😀己</w:t></w:r>
<w:del {THEIRS}="2"><w:r><w:delText>删</w:delText></w:r></w:del>
<w:ins {THEIRS}="3"><w:r><w:t>庚辛</w:t></w:r><w:r><w:rPr><w:i/></w:rPr><w:t>壬</w:t></w:r></w:ins>
<w:hyperlink><w:r><w:t>链</w:t></w:r></w:hyperlink><w:r><w:t>癸</w:t></w:r>
<w:r><w:rPr><w:vanish/></w:rPr><w:t>藏</w:t></w:r>
<w:r><w:fldChar w:fldCharType="begin"/><w:instrText>TOC</w:instrText><w:t>域</w:t></w:r>
<w:r><w:rPr><w:vanish/></w:rPr><w:fldChar w:fldCharType="end"/></w:r>
<w:r><w:ruby><w:rt><w:r><w:t>zhù</w:t></w:r></w:rt><w:rubyBase><w:r><w:t>注</w:t></w:r></w:rubyBase></w:ruby>
<w:pict><w:txbxContent><w:p><w:r><w:t>框里</w:t></w:r></w:p></w:txbxContent></w:pict><w:t>尾</w:t></w:r></w:p>
<w:tbl><w:tr><w:tc><w:p><w:pPr><w:rPr><w:del {THEIRS}="5"/></w:rPr></w:pPr><w:r><w:t>表</w:t></w:r></w:p>
<w:p><w:r><w:t>格</w:t></w:r></w:p></w:tc></w:tr></w:tbl>
"""
TEXT = "甲 乙丙丁戊\t😀己庚辛壬链癸域注尾\n框里\n表格"


def body():
    return etree.fromstring(f"<w:body {nsdecls('w')}>{BODY}</w:body>")


def rejected(root):
    """Each character and object, with its formatting and its other authors, once our changes are undone."""
    for child in root.xpath(".//*[parent::w:r and not(self::w:rPr)]", namespaces=root.nsmap):
        above = [(a.tag, a.get(qn("w:author"))) for a in child.iterancestors()]
        look = [element.tag for element in child.getparent().iterfind("{*}rPr//*")]
        contents = child.text if child.tag in (qn("w:t"), qn("w:delText")) else [child.tag]
        if (qn("w:ins"), "zhupi") not in above:
            yield from ((part, look, [a for a in above if a[1] != "zhupi"]) for part in contents)


def test_what_is_read_and_what_may_be_edited():
    content = WordText([body()], 100)
    assert content.text == TEXT
    assert "".join(c for c, free in zip(TEXT, content.editable, strict=True) if not free) == "\t链域注\n\n"


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4), st.sampled_from(["", "新", "新字"]))))
def test_accepting_gives_the_correction_and_rejecting_the_original(steps):
    root, edits, position = body(), [], 0
    content, original = WordText([root], 1000), deepcopy(root)
    essay = Essay("", None, TEXT, TEXT, content.editable)
    for gap, length, replacement in steps:
        start, position = position + gap, position + gap + length
        edit = Edit(start, position, TEXT[start:position], replacement, "substitution", 1)
        if position <= len(TEXT) and (length or replacement) and essay.allows(edit):
            edits.append(edit)
    Tracker([root], content.pieces).track(edits)
    assert WordText([root], 1000).text == apply_edits(TEXT, edits)
    assert list(rejected(root)) == list(rejected(original))
    ids = [element.get(qn("w:id")) for element in root.iter() if element.get(qn("w:id"))]
    assert len(ids) == len(set(ids))
    assert not root.findall(".//{*}ins//{*}ins") and not root.findall(".//{*}del//{*}t")


def test_a_replacement_looks_like_what_it_replaces_and_other_parts_keep_their_bytes(tmp_path):
    document, source, target = Document(), tmp_path / "a.docx", tmp_path / "b.docx"
    document.element.body[:0] = list(parse_xml(etree.tostring(body())))
    document.sections[0].header.paragraphs[0].text = "页眉"
    document.save(source)
    essay = read_essay("a", source, None, 100)
    found = notes(essay.text, [Edit(3, 6, "丙丁戊", "新", "substitution", 1)], "zh", essay.editable)
    write_marked(Feedback(essay, found, [], False), "zh", target, 100)
    (inserted,) = Document(target).element.xpath("//w:ins[@w:author='zhupi']/w:r")
    assert inserted.text == "新" and [child.tag for child in inserted.rPr] == [qn("w:b")]
    with zipfile.ZipFile(source) as before, zipfile.ZipFile(target) as after:
        changed = {name for name in before.namelist() if before.read(name) != after.read(name)}
    assert changed == {"word/document.xml", "word/_rels/document.xml.rels", "[Content_Types].xml"}


@pytest.mark.parametrize(
    ("part", "content", "reason"),
    [
        ("word/document.xml", b"<w:document", "is damaged"),
        ("word/document.xml", b'<!DOCTYPE d [<!ENTITY a "a">]><document>&a;</document>', "DTD"),
        ("word/document.xml", b"<workbook/>", "no Word document"),
        ("word/document.xml", b"<document>" + b'<p a=""/>' * 60_000 + b"</document>", "too large"),
        ("word/media/zeros", bytes(2 << 20), "ZHUPI_MAX_UNPACKED_MIB"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_a_bad_package_is_refused_with_its_reason(tmp_path, monkeypatch, part, content, reason):
    monkeypatch.setenv("ZHUPI_MAX_UNPACKED_MIB", "1")
    Document().save(sound := io.BytesIO())
    with zipfile.ZipFile(sound) as source, zipfile.ZipFile(tmp_path / "a.docx", "w") as bad:
        for name, held in ({name: source.read(name) for name in source.namelist()} | {part: content}).items():
            bad.writestr(name, held)
    with pytest.raises(InputError, match=reason):
        read_essay("a", tmp_path / "a.docx", None, 100)


def test_a_part_that_understates_its_size_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("part", bytes(1 << 20))
        archive.getinfo("part").file_size, archive.getinfo("part").CRC = 9, zlib.crc32(bytes(9))
    with pytest.raises(InputError, match="not readable"):
        read_essay("a", tmp_path / "a.docx", None, 100)
