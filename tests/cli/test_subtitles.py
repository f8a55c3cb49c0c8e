"""Subtitle files through `zhupi correct`: only the words of their cues change."""

import codecs
import json
from pathlib import Path

import pytest

WRONG = "他跑的很快。"
FIRST, SECOND = "00:00:01,000 --> 00:00:03,000", "00:00:04,000 --> 00:00:06,000"
DIALOGUE = "Dialogue: 0,0:00:01.00,0:00:03.00,*Default,,0000,0000,0000,,"
SCRIPT = f"""[Script Info]
Title: {WRONG}

[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour
Style: Default,黑体,20,&H00FFFFFF&

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Comment: 0,0:00:01.00,0:00:03.00,Default,,0,0,0,,{WRONG}
{DIALOGUE}{{\\fn黑体}}他跑%\\N很快。
{DIALOGUE}
"""
FILES = {
    "plain.srt": f"7\n{FIRST}  X1:40 X2:600\n<i>他跑%\n很快。</i>\n\n8\n{SECOND}\n\n9\n{SECOND}\n2026",
    "loose.srt": f"\n{FIRST.replace(',', '.')} \n\n{{\\an8}}他跑% \n很快。 \n{SECOND}\n春天来了。\n\n\n",
    "notes.vtt": f"WEBVTT\n\nNOTE {WRONG}\n\n一\n00:01.000 --> 00:03.000 line:0\n<v 明>他跑%\n很快。\n",
    "tabs.vtt": "WEBVTT\n\n00:01.000\t-->\t00:03.000\tline:0\n他跑%很快。\n",
    "new.ass": SCRIPT,
    "old.ssa": SCRIPT.replace("V4+", "V4").replace("Layer", "Marked").replace(": 0,", ": Marked=0,"),
}
"""The one character that is to change is written %."""


@pytest.fixture
def correct(zhupi, tiny_model):
    return lambda *arguments: zhupi("correct", "--model", tiny_model, "--quiet", *arguments)


def save(name, content, encoding="utf-8"):
    Path(name).write_bytes(content.replace("%", "的").encode(encoding))
    return name


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("gbk", "\r\n"), ("utf-16", "\r\n")])
def test_only_the_words_of_a_cue_change(correct, name, encoding, newline):
    content = FILES[name].replace("\n", newline)
    assert correct(save(name, content, encoding), "-o", f"out-{name}") == (0, "", "")
    mark = b"" if encoding == "utf-8" else codecs.BOM_UTF8
    assert Path(f"out-{name}").read_bytes() == mark + content.replace("%", "得").encode()


def test_a_cue_is_a_row(correct):
    lines = correct(save("a.srt", FILES["plain.srt"]), "--output-format", "jsonl").out.splitlines()
    first, last = map(json.loads, lines)
    assert (first["start_time"], first["end_time"], last["text"]) == ("00:00:01.000", "00:00:03.000", "2026")
    assert [(edit["start"], edit["replacement"]) for edit in first["edits"]] == [(5, "得")]


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.srt", f"1\n00:00:01 --> 00:00:03\n看，{WRONG}\n\n2\n{SECOND}\n他跑%很快。\n", 2),
        ("a.vtt", f"WEBVTT\n\n{FIRST}\n看，{WRONG}\n\n00:04.000 --> 00:06.000\n他跑%很快。\n", 3),
        ("a.ass", f"{SCRIPT}Dialogue: 0,0:00:01.00,{WRONG}\n", 13),
    ],
)
def test_a_malformed_cue_is_kept_and_named(correct, name, content, line):
    outcome = correct(save(name, content))
    assert outcome.out == content.replace("%", "得") and f"from line {line}\n" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["a.srt", "-o", "out.vtt"], "write .srt"),
        (["a.srt", "b.srt", "-o", "out.srt"], "one input"),
        (["--text", WRONG, "-o", "out.srt"], "only from a file in that format"),
        (["prose.srt"], "--input-format"),
    ],
)
def test_what_cannot_be_a_subtitle_file_is_refused(refused, tiny_model, arguments, named):
    save("a.srt", FILES["plain.srt"])
    save("b.srt", FILES["loose.srt"])
    save("prose.srt", WRONG)
    assert named in refused("correct", "--model", tiny_model, *arguments)
