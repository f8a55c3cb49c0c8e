"""The audit of a run as one HTML page, which loads nothing."""

import hashlib
from collections.abc import Mapping
from typing import Any, get_args

from zhupi.formats.templates import html_templates, script_digest
from zhupi.formats.values import without_bad_bytes
from zhupi.gec.feedback.explanations import explanation
from zhupi.gec.records import Category

_LISTED_FILES = 500


def render_page(figures: Mapping[str, Any], name: str, command: str) -> str:
    """Returns the page for what `audit` found in the results called `name`.

    `command` is the one that takes back the edits in rejected.tsv.
    """
    environment = html_templates("zhupi.gec.results")
    script = environment.get_template("audit.js").render()
    files = sorted(figures["by_file"], key=lambda file: -file["edits"])
    page = environment.get_template("audit.html").render(
        figures,
        name=name,
        command=command,
        # The browser keeps the reader's ticks under this name.
        run=hashlib.sha256(repr((name, figures["rows"], figures["by_category"])).encode()).hexdigest()[:16],
        files=files[:_LISTED_FILES],
        category_names={category: explanation(category, "en").name for category in get_args(Category)},
        shared_style=html_templates("zhupi.gec.scoring").get_template("report.css").render(),
        script=script,
        script_digest=script_digest(script),
    )
    return without_bad_bytes(page)
