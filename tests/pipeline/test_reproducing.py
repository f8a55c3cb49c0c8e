import pytest

from zhupi.errors import InputError
from zhupi.pipeline.reproducing import Row, write_tables


def lines_of(folder, seed):
    yield f"In {folder}"
    yield Row(f"| system | {seed} |", "system", {"F0.5": 20 + 2 * seed, "BLEURT": None})


def test_one_seed_gives_its_tables_alone(tmp_path):
    assert write_tables(str(tmp_path), [3], lines_of) == f"In {tmp_path}\n| system | 3 |"


def test_several_seeds_have_their_own_folders_and_are_averaged(tmp_path):
    text = write_tables(str(tmp_path), [0, 1, 2], lines_of)
    assert f"In {tmp_path}\n" in text and f"In {tmp_path}/seed-2\n" in text
    assert text.endswith("| system | 22 ± 2 | not computed |")
    assert (tmp_path / "tables.md").read_text("utf-8") == text + "\n"


def test_a_seed_counts_once(tmp_path):
    with pytest.raises(InputError, match="given twice"):
        write_tables(str(tmp_path), [1, 1], lines_of)
