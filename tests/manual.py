"""Reading the manual's code blocks, and running those in Python."""

import doctest
import re


def blocks(page, *languages):
    """The page's blocks in these languages, in order, each as its language and its text."""
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [(language, text) for language, text in found if language in languages]


def run_python(block, names):
    """Runs an interactive session, and leaves what it defines in `names` for the next."""
    session, report = doctest.DocTestParser().get_doctest(block, names, "manual", None, 0), []
    results = doctest.DocTestRunner(verbose=False).run(session, out=report.append, clear_globs=False)
    assert results.attempted and not results.failed, "".join(report)
    names.update(session.globs)
