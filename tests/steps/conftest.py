import pytest

from zhupi.gec.corrector import CorrectStage


@pytest.fixture
def computed(monkeypatch):
    """The text of each row that goes to the corrector."""
    texts = []
    load = CorrectStage.load

    def noting(stage):
        work = load(stage)
        return lambda rows: texts.extend(row.text for row in rows) or work(rows)

    monkeypatch.setattr(CorrectStage, "load", noting)
    return texts
