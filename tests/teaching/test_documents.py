import io
import zipfile
from pathlib import Path

import pytest
from docx import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.gec.correct.test_wrapping import WRAPPED, correct
from tests.gec.scripted import rewriting
from zhupi.errors import InputError
from zhupi.teaching.documents import read_essay

CASES = Path(__file__).parents[1] / "cases/files"
ONE_LINE = WRAPPED.replace("\n", "")


def sentences(path):
    seen = []
    correct(read_essay("a", path, None, 1000).prose, rewriting({}, seen=seen))
    return seen[0]


def saved(path, inside):
    document = Document()
    names = f'{nsdecls("w")} xmlns:v="urn:v" xmlns:o="urn:o"'
    document.element.body.insert(0, parse_xml(f"<w:p {names}><w:r><w:t>去</w:t></w:r>{inside}</w:p>"))
    document.save(path)
    return path


def picture(width, height):
    extent = f'<o:extent cx="{width * 360_000}" cy="{height * 360_000}"/>'
    return f"<w:r><w:drawing><o:inline>{extent}<o:pic/></o:inline></w:drawing></w:r>"


def field(*instruction, result=""):
    begin, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "end"))
    runs = "".join(f"<w:r><w:instrText>{part}</w:instrText></w:r>" for part in instruction)
    return f"{begin}{runs}<w:r><w:t>{result}</w:t></w:r>{end}"


@pytest.mark.parametrize(
    ("name", "text", "read"),
    [
        ("a.txt", f"画画\r\n{WRAPPED}", ["画画", ONE_LINE]),
        ("a.md", f"# 我们画\n画{WRAPPED}", ["我们画", "画" + ONE_LINE]),
        ("a.md", "> " + WRAPPED.replace("\n", "\n> "), [ONE_LINE]),
        ("a.md", "- " + WRAPPED.replace("\n", "\n  ") + "\n- 朋\n- 友。", [ONE_LINE, "朋", "友。"]),
        (
            "a.md",
            "爱好\n小时候，我\n常常跟着爷爷去河边画画。",
            ["爱好", "小时候，我常常跟着爷爷去河边画画。"],
        ),
        ("a.md", "**再见，朋**\n友来了。\n\n你好，朋  \n友来了。", ["再见，朋", "友来了。", "你好，朋"]),
        ("a.md", "| 你好，朋 |\n| 友来了。 |", ["你好，朋", "友来了。"]),
    ],
)
def test_sentences_run_over_line_breaks_but_not_out_of_their_block(tmp_path, name, text, read):
    (tmp_path / name).write_bytes(text.encode())
    assert list(dict.fromkeys(sentences(tmp_path / name))) == read


def test_lines_pasted_into_word_run_on_but_headings_lists_and_cells_do_not(tmp_path):
    document = Document()
    document.add_heading("你好，朋")
    for line in WRAPPED.split("\n"):
        document.add_paragraph(line)
    document.add_paragraph("再见，朋", "List Bullet")
    document.add_paragraph("友好，朋")
    document.add_table(1, 1).cell(0, 0).text = "友来了。"
    document.save(tmp_path / "a.docx")
    assert sentences(tmp_path / "a.docx") == ["你好，朋", ONE_LINE, "再见，朋", "友好，朋", "友来了。"]


def test_a_file_with_pinyin_fields():
    assert sentences(CASES / "pinyin-field.docx") == ["昨天我和同学去图书馆借书，然后去医院看望老师。"]


@pytest.mark.parametrize(
    ("inside", "locked"),
    [
        (field('EQ \\* jc2 \\* "Font:宋体" \\o\\ad(\\s\\up 9(', "yī),", "医院)"), "医院"),
        (field('eq \\* jc0 \\* "Font:黑体" \\o(\\s\\up 9(注);医)'), "医"),
        (field("eq \\o\\ac(○,医)"), "医"),
        (field("eq \\o(\\s\\up 6(中心),\\s\\do 2(医院))"), "中心医院"),
        (field("EQ \\o\\ad(\\s\\up 9(yī),医)", result="医"), "医"),
        (field('XE "索引"'), ""),
        ('<w:fldSimple w:instr="EQ \\o\\ad(\\s\\up 9(yī),医)"/>', "医"),
    ],
)
def test_hanzi_in_an_equation_field_are_read_and_not_edited(tmp_path, inside, locked):
    essay = read_essay("a", saved(tmp_path / "a.docx", inside), None, 100)
    assert (essay.text, essay.editable) == ("去" + locked, b"\1" + bytes(len(locked)))


@pytest.mark.parametrize(
    ("inside", "named"),
    [
        ("<w:sdt><w:sdtContent><w:r><w:t>医院</w:t></w:r></w:sdtContent></w:sdt>", None),
        (
            "<w:r><w:pict><w:txbxContent><w:p><w:r><w:t>医院</w:t></w:r></w:p></w:txbxContent></w:pict></w:r>",
            None,
        ),
        ("<w:r><w:ruby><w:rubyBase><w:r><w:t>医院</w:t></w:r></w:rubyBase></w:ruby></w:r>", None),
        ("<w:r><w:rPr><w:vanish/></w:rPr><w:t>医院</w:t></w:r>", "hidden passages"),
        ('<w:r><w:pict><v:textpath string="医院"/></w:pict></w:r>', "WordArt"),
        ('<w:r><w:object><o:OLEObject ProgID="Word.Document.12"/></w:object></w:r>', "embedded objects"),
        ("<w:altChunk/>", "save it again"),
        (picture(15, 20), "large pictures"),
        (picture(8, 6) + "<w:r><w:t>医院</w:t></w:r>", None),
    ],
)
def test_text_is_either_read_or_named(tmp_path, inside, named):
    essay = read_essay("a", saved(tmp_path / "a.docx", inside), None, 100)
    assert ("医院" in essay.text, bool(essay.unread)) == (not named, bool(named))
    assert (named or "") in (essay.unread.detail if essay.unread else "")


def test_text_in_other_parts_is_named(tmp_path, caplog):
    document = Document(saved(io.BytesIO(), ""))
    document.sections[0].header.paragraphs[0].text = "二班"
    document.sections[0].footer.paragraphs[0].text = "1"
    document.save(tmp_path / "a.docx")
    with zipfile.ZipFile(tmp_path / "a.docx", "a") as archive:
        archive.writestr("word/diagrams/data1.xml", "<t>医院</t>")
    read_essay("a", tmp_path / "a.docx", None, 100).warn()
    assert "the text in its headers and SmartArt is not reviewed" in caplog.text


def test_a_document_that_is_all_imported_says_how_to_mend_it():
    with pytest.raises(InputError, match="open it in Word and save it again"):
        read_essay("a", CASES / "altchunk.docx", None, 100)


@pytest.mark.parametrize(("saved_as", "named"), [("big5hkscs", None), ("gb18030", "gb18030")])
def test_an_essays_encoding_is_detected_unless_it_is_named(tmp_path, saved_as, named):
    text = "郑爽" if named else "我們今天坐港鐵去深水埗，再到鰂魚涌看一個朋友。"
    (tmp_path / "a.txt").write_bytes(text.encode(saved_as))
    assert read_essay("a", tmp_path / "a.txt", named, len(text)).text == text
