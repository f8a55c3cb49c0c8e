"""The READMEs' examples, on the real starter models, and every link between the pages."""

import ast
import doctest
import re
import shlex
from pathlib import Path

import pytest

from tests.tiny import ROOT

READMES = [ROOT / "README.md", ROOT / "README.zh.md"]
PAGES = [*READMES, *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("zhupi/starters/*/README.md"))]


def blocks(language):
    found = (re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL) for page in READMES)
    return [block for own in found for block in own]


def commands():
    found = (
        re.findall(r"^\$ zhupi (.*)\n((?:[^$].*\n)*)", block, re.MULTILINE) for block in blocks("console")
    )
    return dict.fromkeys(pair for own in found for pair in own)


@pytest.mark.parametrize(("command", "shown"), commands(), ids=lambda text: "".join(text.split()[:1]))
def test_a_command_prints_what_the_readme_shows(zhupi, command, shown):
    Path("examples").symlink_to(ROOT / "examples")
    outcome = zhupi(*shlex.split(command, comments=True))
    assert (outcome.code, outcome.out) == (0, shown)
    # Without --quiet, a first use reports its download.
    assert "--quiet" not in command or not outcome.err


@pytest.mark.parametrize("block", dict.fromkeys(blocks("pycon")), ids=lambda text: text.split()[-1])
def test_python_answers_as_the_readme_shows(block):
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(block, {}, "README", None, 0))
    assert results.attempted and not results.failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def test_the_table_of_equations_names_functions_that_exist():
    section = (ROOT / "docs/architecture.md").read_text("utf-8").partition("## The papers' equations")[2]
    named = re.findall(r"\| `(\S+\.py)` \| `(\S+)` \|", section)
    assert len(named) == section.count(".py`") > 0
    for file, function in named:
        node = ast.parse((ROOT / "zhupi" / file).read_text("utf-8"))
        for name in function.split("."):
            node = next((child for child in node.body if getattr(child, "name", None) == name), None)
            assert node, f"{file} has no {function}"
