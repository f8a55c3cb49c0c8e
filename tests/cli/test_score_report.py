import json
import shutil
from collections import Counter
from pathlib import Path

import lxml.html
import pytest
from playwright.sync_api import sync_playwright

from zhupi.gec.scoring import page as report_page

MARKUP = '</script><img/src=x/onerror="alert(1)">{{7*7}}'
ROWS = [
    # The source, the prediction, the other system's, and the references.
    ("他跑的很快。", "他跑地很快。", "他跑得很快。", "他跑得很快。"),
    ("我买了一个书", "我买了一本书", "我买了一个书", "我买了书啊啊。", "我买了一本书。"),
    ("春天来了。", "春天来了。", "春天到了。", "没有错误"),
    ("看不懂这句", "看懂这句", "看不懂这句", "无法标注"),
    ("她很很好。", "她很好。", "她很好。", "她很好。"),
    ("这句也不懂", "这句也不懂啊", "这句也不懂啊", "无法标注", "这句话我也不懂了。"),
    (f"好{MARKUP}", f"{MARKUP}好{MARKUP}", f"{MARKUP}好{MARKUP}", "没有错误"),
    ("你好。", "你好。", "你好。", "没有错误"),
]
OUTCOMES = ("tp", "fp", "fn")
COMMAND = ["score", "gec", "--json", "--ref", "ref.txt", "--hyp", "<b>hyp.txt", "--report", "report.html"]


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


@pytest.fixture
def report(zhupi):
    def run(*options, rows=ROWS, command=COMMAND):
        write("ref.txt", ["\t".join([str(n), row[0], *row[3:]]) for n, row in enumerate(rows)])
        write("<b>hyp.txt", [row[1] for row in rows]), write("other.txt", [row[2] for row in rows])
        score = json.loads(zhupi(*command, "--overwrite", *options).out)
        return score, lxml.html.fromstring(Path("report.html").read_bytes())

    return run


def table(page, name):
    rows = page.xpath(f"//table[@id='{name}']//tr[td]")
    cells = ([" ".join(cell.text_content().split()) for cell in row] for row in rows)
    return {first: [cell.replace(",", "") for cell in rest] for first, *rest in cells}


def listed(page):
    return Counter(edit.get("class") for edit in page.iter("li") for _ in range(int(edit.get("data-times"))))


def assert_agrees(score, page):
    counts = [score["tp"], score["fp"], score["fn"]]
    for name in ("by-category", "by-type"):
        *groups, total = ([int(cell) for cell in row[:3]] for row in table(page, name).values())
        assert total == counts == [sum(column) for column in zip(*groups, strict=True)]
    assert table(page, "by-type")["Substitution"][:3] == [str(score["by_type"]["S"][k]) for k in OUTCOMES]


def text_of(line, without):
    return "".join(line.xpath(f".//text()[not(ancestor::{without})]"))


@pytest.mark.parametrize("mode", ["correction", "span-detection", "token-detection"])
def test_the_page_counts_what_the_score_counts(report, mode):
    score, page = report("--mode", mode, "--compare", "other.txt")
    assert_agrees(score, page)
    assert [listed(page)[outcome] for outcome in OUTCOMES] == [score[outcome] for outcome in OUTCOMES]


def test_a_score_of_sentences_says_that_the_tables_count_edits(report):
    score, page = report("--mode", "sentence", "--compare", "other.txt")
    assert next(iter(table(page, "score").values()))[:3] == [str(score[outcome]) for outcome in OUTCOMES]
    assert "The score counts whole sentences" in page.text_content()


def test_categories_confusions_and_differences(report):
    _, page = report("--compare", "other.txt")
    assert table(page, "by-category")["的/地/得"] == ["0", "1", "1", "0.0000", "0.0000", "0.0000", "0", "2"]
    assert table(page, "confusions-instead") == {"的 → 地 should be 的 → 得": ["1"]}
    changes = page.xpath("//dt[.='Against the other']/following-sibling::dd//li")
    assert [(edit.get("class"), edit[1].text_content()) for edit in changes] == [
        ("added", "的 → 地"),
        ("lost", "的 → 得"),
        ("gained", "个 → 本"),
        ("avoided", "来 → 到"),
    ]
    assert [row.get("id") for row in page.iter("article")] == [f"row-{n}" for n in (1, 2, 3, 5, 6, 7)]
    assert page.xpath("//*[@id='row-2']//dt/text()")[2] == "Reference 2 of 2"


def test_users_text_stays_text(report):
    _, page = report()
    assert not page.xpath("//img | //bdi/b | //*[@src or @href]") and len(page.xpath("//script")) == 1
    assert text_of(page.xpath("//*[@id='row-7']//dd")[0], "del") == ROWS[6][1]
    assert "<b>hyp.txt" in page.findtext(".//title")


def test_a_perfect_score_without_edits_has_a_page_too(report):
    _, page = report(rows=ROWS[-1:])
    assert table(page, "by-type") == {"All": ["0", "0", "0", "–", "–", "–"]}


def test_a_large_file_gives_a_sample_with_its_rare_cases_and_whole_counts(report, monkeypatch):
    monkeypatch.setattr(report_page, "MAX_SENTENCE_BYTES", 40_000)
    score, page = report(rows=[ROWS[0]] * 600 + [ROWS[1]])
    assert_agrees(score, page)
    assert Path("report.html").stat().st_size < 60_000 and "of the 601 rows" in page.text_content()
    assert page.xpath("//*[@id='row-601']")


def test_the_official_example_is_shown_whole(data, report):
    files = ["--ref", data / "gec/cherrant/MuCGEC_dev.m2", "--hyp", data / "gec/cherrant/example_pred_dev.m2"]
    score, page = report(command=["score", "gec", "--json", *files, "--report", "report.html"])
    assert_agrees(score, page)
    assert listed(page) == {"tp": 1084, "fp": 1635, "fn": 3003}
    lines = (data / "gec/mucgec/example_pred_dev.txt").read_text("utf-8").splitlines()
    rebuilt = 0
    for row in page.iter("article"):
        _, source, prediction = (
            "".join(cell.split()) for cell in lines[int(row.get("id")[4:]) - 1].split("\t")
        )
        assert text_of(row.find(".//dd"), "ins") == source
        rebuilt += text_of(row.find(".//dd"), "del") == prediction
    # The metric converts the few traditional characters in a prediction.
    assert rebuilt > 0.98 * len(page.findall(".//article"))


def test_a_report_replaces_nothing(report, refused):
    report()
    assert "--overwrite" in refused(*COMMAND)
    assert "ends in .html" in refused(*COMMAND[:-1], "report.txt")
    assert "both" in refused(*COMMAND, "--overwrite", "--per-sentence", "report.html")
    assert "also the input" in refused(*COMMAND, "--overwrite", "--compare", "report.html")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_the_filters_in_a_browser(report):
    report("--compare", "other.txt")
    closed = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=closed)
        page, faults = browser.new_page(viewport={"width": 340, "height": 700}), []
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.goto(Path("report.html").resolve().as_uri())

        def shown():
            return [row.get_attribute("id") for row in page.locator("article:not([hidden])").all()]

        assert len(shown()) == 6 and page.evaluate("document.documentElement.scrollWidth") <= 340
        page.click("[data-category=de][data-outcome=fn]")
        assert shown() == ["row-1"] and page.inner_text("#status") == "1 edit in 1 sentence"
        page.select_option("[name=category]", "")
        page.select_option("[name=outcome]", label="Mended")
        assert shown() == ["row-2", "row-3"]
        page.fill("[name=text]", "春天")
        assert shown() == ["row-3"]
        page.click("#confusions-instead button")
        assert shown() == ["row-1"] and "should be" in page.inner_text("#status")
        page.click("#clear")
        assert len(shown()) == 6 and not page.is_visible("#more")
        report(rows=ROWS[:1] * 201)
        page.reload()
        assert page.locator("article:visible").count() == 200 and "201 sentences" in page.inner_text(
            "#status"
        )
        page.click("#more")
        assert page.locator("article:visible").count() == 201 and not faults
