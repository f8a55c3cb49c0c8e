from tests.manual import blocks, run_python
from tests.tiny import ROOT
from zhupi import Corrector


def test_the_engineers_guide_applies_a_corrector_to_a_dataset(shared_ray):
    sessions = blocks(ROOT / "docs/guide-engineers.md", "pycon")
    (session,) = (text for _, text in sessions if "distributed.connect" in text)
    run_python(session, {"Corrector": Corrector})
