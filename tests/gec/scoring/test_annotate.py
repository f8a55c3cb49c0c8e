import importlib.util
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zhupi.gec.scoring import align
from zhupi.gec.scoring.annotate import Annotator
from zhupi.gec.scoring.m2 import format_m2, parse_m2
from zhupi.gec.scoring.tables import NO_TABLES

SENTENCES = st.text("他她的得很快跑，。a𠮷", min_size=1, max_size=12)


@pytest.fixture(scope="module")
def annotator():
    return Annotator(NO_TABLES)


@pytest.fixture(scope="module")
def plain_grid():
    spec = importlib.util.spec_from_file_location("grid", Path(align.__file__).with_name("grid.py"))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize(
    ("source", "target", "edits"),
    [
        ("他学生", "他是学生", [(1, 1, "M", "是")]),
        ("我 也去", "我去", [(1, 2, "R", "-NONE-")]),
        ("我吃饭在家", "我在家吃饭", [(1, 5, "W", "在 家 吃 饭")]),
        ("我很高心", "我很高興", [(3, 4, "S", "兴")]),
        ("我去", "我去[缺失成分]", [(2, 2, "M", "[缺失成分]")]),
    ],
)
def test_edits(annotator, source, target, edits):
    assert annotator.annotate(source, [target]).annotations[0].edits == edits


@given(source=SENTENCES, target=SENTENCES)
def test_m2_reads_back(annotator, source, target):
    sentence = annotator.annotate(source, [target, "没有错误"])
    (read,) = parse_m2(format_m2(sentence).splitlines(), "test")
    assert [a.edits for a in read.annotations.values()] == [a.edits for a in sentence.annotations.values()]


@given(source=SENTENCES, target=SENTENCES)
def test_the_inner_loop_gives_the_same_without_a_compiler(annotator, plain_grid, source, target):
    compiled = annotator.annotate(source, [target])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(align, "grid", plain_grid)
        assert annotator.annotate(source, [target]) == compiled
