"""Writes v0_2_0/. It must be run under zhupi 0.2.0 (commit 36724de), whose internals it uses, with Chromium:

    git worktree add ../zhupi-0.2.0 36724de
    PYTHONPATH=../zhupi-0.2.0 python tests/compatibility/make_v0_2_0.py

Run it only to add a fixture. When a test of these files fails, mend the package and leave the files alone.
"""

import json
import math
import os
import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

import yaml
from make_v0_1_0 import LORA, OFTEN, PAIRS, finished, run, training, write, write_pipeline
from surroundings import HERE, STORED, STORED_0_2, borrow_from_0_1, leaving_here_unresolved, publish
from tests.finetune.pairs import CORRECT, WRONG

import zhupi
from tests import tiny

RELEASE = Path(zhupi.__file__).resolve().parent.parent
SHARD_ROWS, FINISHED_ROWS = 4, 10
"""A stopped run has two whole shards, and two rows of the third."""

KEPT_STEPS = ["gec-data", "adapter", "tuned", "corrected.para", "corrected/", "gec.json", "facts", "features"]
NEW_STEPS = [
    finished("complexity.train", "rater", features="finished/features"),
    finished("gec.split", "split", pairs={"path": "texts/pairs.tsv"}),
    finished(
        "gec.collect",
        "collection",
        sets={"learners": [PAIRS], "prose": [{"path": "texts/prose.txt", "format": "text"}]},
    ),
    finished(
        "complexity.questionnaires",
        "questionnaires",
        samples="texts/to-rate.csv",
        gold="texts/gold.csv",
        raters_per_sample=2,
    ),
]
MIX = [{"kind": "real", "sets": ["learners"]}, {"kind": "rule", "sets": ["learners", "prose"]}]
STOPPED = [
    training("gec", "tiny/tagger", "stopped/adapter", **OFTEN, **LORA),
    training("gec", "tiny/tagger", "stopped/mixed", **OFTEN, **LORA)
    | {"data": [{"path": "finished/collection", "tokens": 2000, "mix": MIX}]},
]
_CORRECT = "correct --model models/tagger --max-characters 20"
COMMANDS = {
    "corrected.jsonl": f"{_CORRECT} texts/table.csv",
    "corrected.csv": f"{_CORRECT} texts/table.csv",
    "corrected.tsv": f"{_CORRECT} texts/lines.txt",
    "corrected/": f"{_CORRECT} texts/table.csv --protect inputs/terms.txt",
    "corrected.txt": f"{_CORRECT} texts/lines.txt",
    "corrected.srt": f"{_CORRECT} texts/film.srt",
    "cues.jsonl": f"{_CORRECT} texts/film.srt",
    "notes.jsonl": f"{_CORRECT} texts/notes.md",
    "code.jsonl": f"{_CORRECT} texts/code.txt",
    "code.txt": f"{_CORRECT} texts/code.txt",
    "own-column.csv": f"{_CORRECT} texts/own-column.csv",
    "talk.vtt": f"{_CORRECT} texts/talk.vtt",
    "rated-cues.csv": "complexity texts/talk.vtt --model finished/rater",
    "rated.jsonl": "complexity texts/lines.txt --model finished/rater --max-characters 20",
    "chosen.jsonl": "choose inputs/many-stories.jsonl --model models/chooser",
}
FINETUNE = (
    f"finetune {HERE}/texts/pairs.tsv -o {HERE}/stopped/mine --model tiny/tagger --device cpu "
    "--set steps.train.learning_rate=1e-2 --set steps.train.lora.rank=2 --set steps.train.checkpoint_every=4 "
    "--set steps.augment.synthetic.min_rows=200 --set steps.train.resources.precision=fp32"
)
DRAFT = "😀他跑的很快。请你把门关。\n我不知到他的名字。她比我很高。"


def write_texts():
    sources = [source for source, _ in tiny.PAIRS]
    lines = [sources[0], "佢哋喺度食緊飯。", "很长" * 20, "", "=" + sources[1], *sources[2:], *sources]
    write("texts/lines.txt", lines)
    write(
        "texts/code.txt",
        [*sources[:5], "请看报告.终稿.docx。", *sources[:3], "打开合同.副本.pdf。", *sources],
    )
    cells = (f'{number:03},"{line}",no' for number, line in enumerate(lines))
    write("texts/table.csv", ["id,text,note", *cells])
    cues = (f"{n}\n00:00:{n:02},000 --> 00:00:{n:02},900\n{text}\n" for n, text in enumerate(sources * 2, 1))
    Path("texts/film.srt").write_bytes("\n".join(cues).replace("\n", "\r\n").encode())
    talk = ["<i>他跑的\n很快。</i>", "因为下雨，", *sources, *sources]
    cues = (f"00:00:{n:02}.000 --> 00:00:{n:02}.900\n{text}\n" for n, text in enumerate(talk))
    write("texts/talk.vtt", ["WEBVTT", "", *cues])
    write("texts/own-column.csv", ["text,skipped", *(f"{text},no" for text in sources * 2)])
    write("texts/notes.md", ["# 春天", "", *(f"{text}\n" for text in sources * 2)])
    write("texts/pairs.tsv", map("\t".join, WRONG + CORRECT))
    write("texts/prose.txt", [target for _, target in WRONG[::5]])
    write("texts/to-rate.csv", ["sentence,word", "他很踌躇。,踌躇", "春天来了。,春天"])
    write("texts/gold.csv", ["sentence,word,gold", "他是我的朋友。,朋友,easy", "此人性情狷介。,狷介,hard"])
    write("essays/plain.txt", ["".join(sources[:3]), "".join(sources[3:])])


def write_word_essay():
    """The student has left a comment in it, and a tracked change."""
    from docx import Document
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    document = Document()
    first = document.add_paragraph("他跑的很快。")
    document.add_comment(first.runs[0], "这样写对吗？", author="学生")
    inserted = OxmlElement("w:ins", {qn("w:id"): "90", qn("w:author"): "学生"})
    inserted.append(first.add_run("春天来了。").element)
    first._p.append(inserted)
    document.add_paragraph("我买了一个书。")
    document.save("essays/word.docx")


def run_finished():
    earlier = yaml.safe_load((STORED / "finished.yaml").read_bytes())["steps"]
    write_pipeline("finished.yaml", [*(earlier[name] for name in KEPT_STEPS), *NEW_STEPS])
    run("run", "finished.yaml")
    run("review", "essays", "-o", "review", "--model", "models/tagger", "--rater", "finished/rater")


def stop_rows(*arguments):
    """Runs a command in small shards, and presses Ctrl-C in the middle of one."""
    from zhupi.inference.worker import LocalExecutor, ShardWorker

    from zhupi.inference.shards import Sizing

    apply = ShardWorker._apply

    def apply_until_ctrl_c(worker, current, advance):
        def batches(indices, values):
            for index in indices:
                if current.shard.start + index >= FINISHED_ROWS:
                    raise KeyboardInterrupt
                yield [index], 1

        worker._batches = batches
        return apply(worker, current, advance)

    with (
        patch.object(LocalExecutor, "sizing", lambda *_: Sizing(1, math.inf, SHARD_ROWS)),
        patch.object(ShardWorker, "_apply", apply_until_ctrl_c),
    ):
        run(*arguments, codes=[130])


def stop_training(*arguments):
    """Runs a command, and presses Ctrl-C at the seventh step. Its checkpoint is at the fourth."""
    from zhupi.training.loop import Trainer

    learn = Trainer._learn

    def learn_until_ctrl_c(trainer, step, *rest):
        if step == 7:
            raise KeyboardInterrupt
        return learn(trainer, step, *rest)

    with patch.object(Trainer, "_learn", learn_until_ctrl_c):
        run(*arguments, codes=[130])


def run_stopped():
    """Each run goes half of the way in stopped/. unbroken/ has the log of each training that went on."""
    steps = write_pipeline("stopped.yaml", STOPPED)
    run("run", "stopped.yaml")
    with leaving_here_unresolved():
        run(*FINETUNE.split())
    Path("unbroken").mkdir()
    for name in [*steps, "mine.run/train"]:
        shutil.move(f"stopped/{name}/metrics.jsonl", f"unbroken/{name.partition('.')[0]}.metrics.jsonl")
    shutil.move("stopped/mine", "finished/mine")
    shutil.rmtree("stopped")
    for name in steps:
        stop_training("run", "stopped.yaml", "--only", name)
    with leaving_here_unresolved():
        stop_training(*FINETUNE.split())
    for output, command in COMMANDS.items():
        stop_rows(*command.split(), "-o", f"stopped/{output}")


def saved_by_the_page(scratch):
    """The browser's storage, after a writer has dismissed one mark, kept one word and changed a setting."""
    from playwright.sync_api import expect, sync_playwright
    from tests.distributed.serving.conftest import Server
    from tests.distributed.serving.page.conftest import press

    server = Server(scratch, "--tasks=correct", "--set=correct.model=models/tagger")
    try:
        server.wait_until_ready()
        with sync_playwright() as playwright:
            closed = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=closed)
            page = browser.new_page(locale="en")
            page.goto(server.url)
            page.locator("#draft").fill(DRAFT)
            expect(page.locator(".ink")).to_have_text(["得", "上", "知道", "✕"], timeout=60_000)
            page.locator(".ink").nth(2).click()
            press(page, "Add to my words")
            page.locator(".ink").first.click()
            press(page, "Dismiss")
            expect(page.locator(".ink")).to_have_text(["上", "✕"])
            press(page, "Settings")
            page.get_by_label("Check as I write").uncheck()
            press(page, "Done")
            press(page, "中文")
            return dict(sorted(page.evaluate("() => Object.entries(localStorage)")))
    finally:
        server.stop()


def main():
    assert zhupi.__version__ == "0.2.0" and not STORED_0_2.is_relative_to(RELEASE), __doc__
    with tempfile.TemporaryDirectory() as temporary:
        cache, folder = Path(temporary, "hub"), Path(temporary, "work")
        os.environ.update(HF_HUB_CACHE=str(cache), HF_HUB_OFFLINE="1", OMP_NUM_THREADS="1")
        os.environ.update(ZHUPI_CACHE=f"{temporary}/cache", ZHUPI_TABLES_URL="")
        folder.mkdir()
        os.chdir(folder)
        borrow_from_0_1(folder)
        for model in Path("models").iterdir():
            publish(model, cache)
        write_texts()
        write_word_essay()
        run_finished()
        run_stopped()
        recorded = {"commands": COMMANDS, "finetune": FINETUNE, "page": saved_by_the_page(Path(temporary))}
        write("recorded.json", [json.dumps(recorded, ensure_ascii=False, indent=1)])
        shutil.rmtree(STORED_0_2, ignore_errors=True)
        # TensorBoard's files are named after the machine.
        shutil.copytree(".", STORED_0_2, ignore=shutil.ignore_patterns("models", "inputs", "tensorboard"))
        for file in filter(Path.is_file, STORED_0_2.rglob("*")):
            assert not any(str(path).encode() in file.read_bytes() for path in (temporary, RELEASE)), file


if __name__ == "__main__":
    main()
