"""The pages as a browser lays them out."""

from pathlib import Path

from tests.marked import parse
from tests.serve.page.conftest import browser  # noqa: F401
from zhupi.complexity.records import RatedWord
from zhupi.gec.feedback.notes import notes
from zhupi.teaching.essay import Essay, Feedback
from zhupi.teaching.review.pages import Pages

MARKED = "他跑[的>得]快，很便[易>宜]。山路蜿蜒，溪水“潺潺”。请关[>上]。好[,>，]蜿蜒[。>！]潺潺[>，]走[了>]。"
LINE_STARTS = """widths => widths.flatMap((width) => {
  document.body.style.width = `${width}px`;
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const range = new Range(), found = [];
  for (let node, last; (node = texts.nextNode()); ) {
    if (node.parentElement.closest("rt")) continue;
    for (let at = 0; at < node.length; at++) {
      range.setStart(node, at), range.setEnd(node, at + 1);
      const box = range.getBoundingClientRect();
      if (!box.width || !node.data[at].trim()) continue;
      if (last && box.left < last.left && box.top > last.top + 8) found.push(node.data[at]);
      last = box;
    }
  }
  return found;
})"""


def test_no_line_starts_with_a_closing_mark(browser, tmp_path):  # noqa: F811
    text, edits = parse(MARKED * 2)
    starts = (at for at in range(len(text)) if text.startswith(("蜿蜒", "潺潺"), at))
    words = [RatedWord(text[at : at + 2], at, at + 2, 1, "hard", "chán chán", None) for at in starts]
    feedback = Feedback(Essay("a", Path(), text, text, b""), notes(text, edits), words, False)
    Pages("zh").write_essays(tmp_path / "essay.html", [feedback])
    Pages("zh").write_summary(tmp_path / "summary.html", [feedback], [])
    with browser.new_page() as page:
        for name in ("essay", "summary"):
            page.goto((tmp_path / f"{name}.html").as_uri())
            firsts = page.evaluate(LINE_STARTS, list(range(280, 760, 9)))
            assert len(firsts) > 500 and not set(firsts) & set("，。！？、；：”）")
