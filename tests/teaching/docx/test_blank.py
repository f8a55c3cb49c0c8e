import io
from datetime import UTC, datetime, timedelta

import docx
import pytest

from zhupi.chinese.script import is_traditional
from zhupi.teaching.docx.word_file import from_plain_text
from zhupi.teaching.gloss.make import Glosser, GlossSettings, render
from zhupi.teaching.gloss.passage import from_text


def essay(text):
    return from_plain_text(text, is_traditional(text))


def handout(text):
    passage = from_text(text, "a file's\vname")
    return io.BytesIO(render([Glosser(GlossSettings(level=1)).prepare(passage)], "docx"))


@pytest.mark.parametrize("make", [essay, handout])
@pytest.mark.parametrize(("text", "language"), [("图书馆里很安静。", "zh-CN"), ("圖書館裡很安靜。", "zh-TW")])
def test_a_new_document_is_a_current_chinese_one(make, text, language):
    document = docx.Document(make(text))
    settings = document.settings.element
    assert settings.xpath("//w:compatSetting[@w:name='compatibilityMode']/@w:val") == ["15"]
    assert settings.xpath("//w:themeFontLang/@w:eastAsia") == [language]
    assert set(document.styles.element.xpath("//w:lang/@w:eastAsia")) == {language}
    assert datetime.now(UTC) - document.core_properties.created < timedelta(days=1)


def test_markup_in_a_handout_stays_text():
    text = '春天</w:t></w:r>&amp;\t"<w:body>]]>来了。'
    body = docx.Document(handout(text)).element
    pieces = body.xpath("//w:p[3]//w:t[not(ancestor::w:rt)] | //w:p[3]//w:tab")
    assert "".join(str(piece) for piece in pieces) == text
