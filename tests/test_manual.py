"""The manual: its examples on the real starter models, its links, and its agreement with the code."""

import ast
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main
import yaml

from tests.manual import blocks, run_python
from tests.tiny import ROOT
from zhupi import __version__
from zhupi.abduction.explainer import DEFAULT_GENERATOR, DEFAULT_NLI
from zhupi.cli.app import app
from zhupi.models.hub import is_here

MANUAL = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*MANUAL, *sorted(ROOT.glob("zhupi/starters/*/README.md"))]
WITH_EXAMPLES = [
    *ROOT.glob("README*.md"),
    *ROOT.glob("docs/guide-*.md"),
    ROOT / "docs/correcting.md",
]
_NEEDS_LARGE_MODEL = re.compile("zhupi (explain|choose)")


def by_page(pages):
    return pytest.mark.parametrize("page", sorted(pages), ids=lambda page: str(page.relative_to(ROOT)))


def run_commands(zhupi, block):
    """A command that prints no result is shown with the summary that ends its standard error."""
    for command, shown in re.findall(r"^\$ zhupi (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        outcome = zhupi(*shlex.split(command, comments=True))
        printed = outcome.out or "".join(outcome.err.splitlines(keepends=True)[-1:])
        # The tests do not download the scorer's tables, which change no count in these examples.
        assert (outcome.code, printed.replace("tables:none", "tables:official")) == (0, shown), command
        assert "--quiet" not in command or not outcome.err


@by_page(WITH_EXAMPLES)
def test_the_examples_print_what_the_page_shows(zhupi, page):
    Path("examples").symlink_to(ROOT / "examples")
    names = {}
    for language, block in blocks(page, "console", "pycon"):
        # These two kinds have their own tests: one below, and one in tests/distributed.
        if _NEEDS_LARGE_MODEL.search(block) or "distributed.connect" in block:
            continue
        if language == "console":
            run_commands(zhupi, block)
        else:
            run_python(block, names)


def test_the_readme_shows_what_the_large_models_say(zhupi):
    if not (is_here(DEFAULT_GENERATOR) and is_here(DEFAULT_NLI)):
        pytest.skip("needs two large models: run `zhupi download explain`")
    Path("examples").symlink_to(ROOT / "examples")
    shown = [block for _, block in blocks(ROOT / "README.md", "console") if _NEEDS_LARGE_MODEL.search(block)]
    assert len(shown) == 2
    run_commands(zhupi, "".join(shown))


def test_the_pipeline_that_the_reference_shows_runs(zhupi, tiny_model):
    Path("examples").symlink_to(ROOT / "examples")
    ((_, block),) = blocks(ROOT / "docs/pipelines.md", "yaml")
    Path("trial.yaml").write_text(block)
    assert zhupi("run", "trial.yaml", "--set", f"steps.correct.model={tiny_model}").code == 0
    score = yaml.safe_load(Path("runs/trial/score.json").read_text())
    assert score["tp"] + score["fn"] == 4


@by_page(MANUAL)
def test_the_commands_that_are_not_run_have_these_flags(page):
    text = "".join(block for _, block in blocks(page, "sh", "console", "text")).replace("\\\n", " ")
    for line in re.findall(r"^(?:\$ |\w+=\S+ )*zhupi (.*)", text, re.MULTILINE):
        command, words = typer.main.get_command(app), shlex.split(line, comments=True)
        while hasattr(command, "commands") and not words[0].startswith("-"):
            command = command.commands[words.pop(0)]
        known = {flag for each in command.params for flag in each.opts + each.secondary_opts} | {"--help"}
        assert {word.partition("=")[0] for word in words if re.match(r"--?[a-z]", word)} <= known, line


@by_page(PAGES)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r'(?:\]\(|src=")(?!http)([^)#"]*)#?([^)"]*)', page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert not [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme]


def test_the_generated_reference_is_current():
    script = [sys.executable, ROOT / "scripts/write_reference.py", "--check"]
    done = subprocess.run(script, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_every_environment_variable_is_listed():
    files = [file for folder in ("zhupi", "jobs") for file in (ROOT / folder).rglob("*.py")]
    code = "".join(file.read_text("utf-8") for file in [*files, *ROOT.glob("pipelines/*"), ROOT / "Makefile"])
    used = set(re.findall(r'(?:environ\.get\("|oc\.env:)([A-Z_]+)', code))
    # Some names are kept in constants. LanguageTool's rule ids look like variables too.
    used |= set(re.findall(r'= "(ZHUPI_[A-Z_]+)"', code)) | set(re.findall(r"\b(ZHUPI_[A-Z_]+)=", code))
    used -= {"ZHUPI_TEXTBOOK", "LOCAL_WORLD_SIZE"}
    section = (ROOT / "docs/limits.md").read_text("utf-8").partition("## Environment variables")[2]
    listed = set(re.findall(r"`([A-Z_]+)`", section))
    assert {"ZHUPI_CACHE", "ZHUPI_MAX_UNPACKED_MIB", "ZHUPI_DATA"} <= used <= listed
    assert {name for name in listed if name.startswith("ZHUPI_")} <= used


def test_the_citation_and_the_changelog_are_for_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["version"] == __version__
    assert f"\n## {__version__}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")


def test_the_table_of_equations_names_functions_that_exist():
    section = (ROOT / "docs/architecture.md").read_text("utf-8").partition("## The papers' equations")[2]
    named = re.findall(r"\| `(\S+\.py)` \| `(\S+)` \|", section)
    assert len(named) == section.count(".py`") > 0
    for file, function in named:
        node = ast.parse((ROOT / "zhupi" / file).read_text("utf-8"))
        for name in function.split("."):
            node = next((child for child in node.body if getattr(child, "name", None) == name), None)
            assert node, f"{file} has no {function}"
