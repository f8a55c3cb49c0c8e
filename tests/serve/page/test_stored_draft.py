"""What the page of zhupi 0.2.0 saved in a browser. tests/compatibility/make_v0_2_0.py recorded it."""

import json

from playwright.sync_api import expect

from tests.compatibility.surroundings import STORED_0_2
from tests.serve.page.conftest import press

SAVED = json.loads((STORED_0_2 / "recorded.json").read_bytes())["page"]


def test_the_draft_comes_back_with_its_decisions_and_settings(visit, server):
    items = [{"name": name, "value": value} for name, value in SAVED.items()]
    page = visit(storage_state={"origins": [{"origin": server.url, "localStorage": items}]})
    text = json.loads(SAVED["zhupi.1.draft"])["text"]
    expect(page.locator("#draft")).to_have_value(text)
    # The writer had chosen Chinese, and switched off checking while writing.
    press(page, "检查")
    # 的 → 得 was dismissed, and 知到 is one of the writer's words.
    expect(page.locator(".ink")).to_have_text(["上", "✕"])
    page.locator("#accept-all").click()
    page.reload()
    expect(page.locator("#draft")).to_have_value(text.replace("门关", "门关上").replace("很高", "高"))
