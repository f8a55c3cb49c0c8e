import signal

import pytest

from zhupi.cli.exits import exit_code_of, sigterm_as_ctrl_c


@pytest.mark.parametrize(("before", "code"), [(signal.SIG_DFL, 130), (signal.SIG_IGN, 0)])
def test_closing_the_terminal_stops_like_ctrl_c_except_under_nohup(before, code):
    own = signal.signal(signal.SIGHUP, before)
    try:
        with sigterm_as_ctrl_c():
            assert exit_code_of("zhupi", lambda: signal.raise_signal(signal.SIGHUP)) == code
        assert signal.getsignal(signal.SIGHUP) == before
    finally:
        signal.signal(signal.SIGHUP, own)


def test_a_deleted_working_folder_is_named_as_the_cause(zhupi, tmp_path, monkeypatch):
    essay = tmp_path / "essay.txt"
    essay.write_text("他很踌躇。", encoding="utf-8")
    gone = tmp_path / "gone"
    gone.mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    result = zhupi("complexity", essay)
    assert result.code == 1
    assert result.err == "zhupi: the working folder has been deleted; change to another, and try again\n"
