"""Rewrites the generated parts of the manual from the code: commands, Python and the keys of steps.

python scripts/write_reference.py           # after a change to a flag, a public docstring or a setting
python scripts/write_reference.py --check   # only name the pages that are out of date
"""

import argparse
import sys
from pathlib import Path

from reference import commands, python, steps

_DOCS = Path(__file__).resolve().parent.parent / "docs"
_PAGES = {"commands.md": commands.blocks, "python.md": python.blocks, "pipelines.md": steps.blocks}
_MARKER = "<!-- The rest of this page is generated: run `python scripts/write_reference.py`. -->"


def main() -> None:
    """Keep what stands above each page's marker, and write the rest afresh."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--check", action="store_true", help="Change nothing, and fail if a page is stale.")
    is_check, stale = parser.parse_args().check, []
    for name, blocks in _PAGES.items():
        old = (_DOCS / name).read_text("utf-8")
        new = "\n\n".join([old.partition(_MARKER)[0].rstrip(), _MARKER, *filter(None, blocks())]) + "\n"
        if new != old:
            stale.append(f"docs/{name}")
            if not is_check:
                (_DOCS / name).write_text(new, "utf-8", newline="\n")
    if is_check and stale:
        sys.exit(f"Out of date: {', '.join(stale)}. Run `python scripts/write_reference.py`.")


if __name__ == "__main__":
    main()
