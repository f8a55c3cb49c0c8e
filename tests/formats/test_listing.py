import os
from pathlib import Path

import pytest

from zhupi.formats.listing import list_files
from zhupi.teaching.finding import find_essays


def essay_files(folders):
    return [str(file) for file in find_essays(folders).values()]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs pipes and links")
@pytest.mark.parametrize("listed", [list_files, essay_files])
def test_rows_and_essays_are_found_alike(listed, tmp_path, caplog):
    for name in ("a10.txt", "a2.txt", "sub/b.txt", ".hidden/c.txt", ".d.txt", "~$e.txt", "photo.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    os.mkfifo(tmp_path / "pipe.txt")
    (tmp_path / "broken.txt").symlink_to("nowhere")
    found = [Path(file).relative_to(tmp_path).as_posix() for file in listed([str(tmp_path)])]
    assert found == ["a2.txt", "a10.txt", "broken.txt", "sub/b.txt"]
    assert caplog.messages == [f"{tmp_path}: skipped 1 file of another kind, such as photo.png"]
