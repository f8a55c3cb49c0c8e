import os
import subprocess
import sys

from tests.tiny import ROOT

EVERY_USE = """
from zhupi.chinese import mandarin

assert mandarin.segment("我去图书馆") == ["我", "去", "图书馆"]
assert mandarin.frequency("图书馆") > 3
"""


def test_jieba_keeps_no_cache_in_the_shared_temporary_folder(tmp_path):
    """jieba writes its cache whenever it has looked for one and found none."""
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", EVERY_USE], cwd=ROOT, env=environment, capture_output=True)
    assert (run.returncode, run.stderr, list(tmp_path.iterdir())) == (0, b"", [])
