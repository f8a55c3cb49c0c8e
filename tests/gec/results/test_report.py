import csv
import json
import shutil
from pathlib import Path

import lxml.html
import pytest
from playwright.sync_api import sync_playwright

from zhupi.gec.results import read

MARKUP = '</script><img src=x onerror="alert(1)">{{7*7}}'


def source(name, row):
    return {"source_file": name, "source_row": row}


ROWS = [
    ("他跑的很快，我买了一个书。", (2, 3, "得", 0.9), (10, 11, "本", 0.3), source("a.txt", 0)),
    ('=他说\n"写的很好"', (6, 7, "得", 0.7), source("a.txt", 1)),
    ("春天来了。", source(MARKUP, 0)),
    (f"很很好{MARKUP}", (1, 2, "", 0.6), (3, 3 + len(MARKUP), "好", 1.0), source(MARKUP, 1)),
    ("佢哋喺度。", source("b.txt", 0) | {"skipped": "Cantonese"}),
    ("长长", source("b.txt", 1) | {"error": "the text has 2 characters, over the limit of 1"}),
]


@pytest.fixture
def figures(zhupi, results):
    results("r.jsonl", *ROWS)
    return json.loads(zhupi("report", "r.jsonl", "--json", "-o", "report.html").out)


def test_the_figures_count_every_edit_and_row(figures):
    names = ("rows", "changed_rows", "edits", "distinct_edits", "skipped_rows", "rejected_rows")
    assert [figures[name] for name in names] == [6, 3, 5, 4, 1, 1]
    assert figures["by_category"][0] == {"category": "de", "count": 2, "confidence": 0.8}
    bands = {band["from"]: band["count"] for band in figures["by_confidence"] if band["count"]}
    assert bands == {0.3: 1, 0.6: 1, 0.7: 1, 0.9: 1, 1: 1}
    assert {f["source_file"]: f["edits"] for f in figures["by_file"]} == {"a.txt": 3, MARKUP: 2, "b.txt": 0}
    first = figures["commonest"][0]
    assert (first["original"], first["replacement"], first["count"]) == ("的", "得", 2)
    assert {(c["source_row"], c["before"], c["after"]) for c in first["contexts"]} == {
        (0, "他跑的很快，我买了一个书。", "他跑得很快，我买了一本书。"),
        (1, '=他说\n"写的很好"', '=他说\n"写得很好"'),
    }
    assert len(figures["sample"]) == 5
    assert figures["skipped"]["by_reason"] == {"Cantonese": 1}
    assert figures["rejected"]["first_rows"][0]["row"] == 5


@pytest.mark.parametrize("name", ["r.jsonl.gz", "r.csv", "r.tsv", "r.parquet", "r/"])
def test_every_format_gives_the_same_figures_through_arrow(zhupi, figures, monkeypatch, name):
    zhupi("apply", "r.jsonl", "-o", name)
    monkeypatch.setattr(read, "_BATCH_CHARACTERS", 100)
    monkeypatch.setattr(read, "_BATCH_ROWS", 2)
    monkeypatch.delattr(read, "read_rows")
    assert json.loads(zhupi("report", name, "--json").out) == figures


def test_a_table_that_a_spreadsheet_saved_gives_the_same_figures(zhupi, figures):
    zhupi("apply", "r.jsonl", "-o", "r.csv")
    with Path("r.csv").open(encoding="utf-8-sig", newline="") as table:
        rows = [["A title"], *csv.reader(table)]
    with Path("saved.csv").open("w", encoding="utf-16", newline="") as saved:
        csv.writer(saved, delimiter=";").writerows(rows)
    assert json.loads(zhupi("report", "saved.csv", "--json").out) == figures


def test_a_broken_line_is_named(refused, figures, monkeypatch):
    monkeypatch.setattr(read, "_BATCH_CHARACTERS", 100)
    lines = Path("r.jsonl").read_text("utf-8")
    for broken in ('{"row": 6, "corr', '{"row": 6, "corrected": "好"}'):
        Path("r.jsonl").write_text(lines + broken, "utf-8")
        assert "r.jsonl, line 7" in refused("report", "r.jsonl", "-o", "broken.html")
    assert not Path("broken.html").exists()


@pytest.mark.parametrize("rows", [[], [("春天来了。",)]])
def test_a_run_without_edits_has_a_page(zhupi, results, rows):
    results("r.jsonl", *rows)
    assert zhupi("report", "r.jsonl", "-o", "report.html").code == 0
    assert "0 edits" in lxml.html.fromstring(Path("report.html").read_bytes()).text_content()


def test_text_stays_text(figures):
    page = lxml.html.fromstring(Path("report.html").read_bytes())
    assert (len(page.findall(".//script")), page.findall(".//img")) == (1, [])
    assert MARKUP in page.get_element_by_id("files").text_content()


@pytest.mark.slow
def test_the_ticked_edits_are_saved_as_a_list_for_apply(zhupi, figures):
    browser = shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page()
        page.goto(Path("report.html").absolute().as_uri())
        page.select_option("#commonest select", "de")
        page.locator("#commonest article:visible input").check()
        page.select_option("#commonest select", "")
        page.fill("#commonest [type=search]", "很")
        page.locator("#commonest article:visible input").check()
        page.reload()
        assert page.locator("#sample :checked[type=checkbox]").count() == 3
        assert "2 ticked, which takes back 3 of the 5 edits" in page.inner_text("#ticked")
        with page.expect_download() as download:
            page.click("#save")
        download.value.save_as("rejected.tsv")
    outcome = zhupi("apply", "r.jsonl", "--reject", "rejected.tsv", "--output-format", "jsonl")
    assert "2 edits kept, 3 taken back (3 rejected)" in outcome.err
