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
