"""Made-up ratings that follow rarity, and a rater trained on them over the tiny encoder."""

from pathlib import Path

from tests.tiny import ROOT

EASY = "朋友 今天 喜欢 学校 老师 知道 名字 电话 妈妈 春天 工作 问题 时间 学生 孩子 东西"
HARD = "翳障 暌离 搐搦 饕餮 踌躇 魑魅 龃龉 佶屈 觊觎 耄耋 桎梏 蠹蛾 刈除 晦暝 誊印 凄惘"
FRAMES = ["他说{}很好。", "我不知道{}。", "{}来了，请你把门关上。"]


def ratings():
    lines = ["id\tsentence\tword\tindex\tcomplexity\tset"]
    for words, score in ((EASY, 0.24), (HARD, 0.7)):
        for number, word in enumerate(words.split()):
            for variant, frame in enumerate(FRAMES):
                split = {0: "test", 1: "val"}.get(number % 8, "train")
                cells = [
                    frame.format(word),
                    word,
                    frame.index("{") + 1,
                    round(score + variant / 100, 2),
                    split,
                ]
                lines.append("\t".join(map(str, [len(lines), *cells])))
    return "\n".join(lines) + "\n"


def train(folder, encoder, text=None):
    """Runs the starter's own pipeline, and returns its folder."""
    from zhupi.pipeline.engines import Engine
    from zhupi.pipeline.load import load_pipeline
    from zhupi.pipeline.run import Run

    (folder / "ratings.tsv").write_text(text or ratings(), encoding="utf-8")
    steps = load_pipeline(ROOT / "pipelines/complexity_starter.yaml", overrides(folder, encoder))
    Run(Engine()).steps(steps)
    return Path(folder)


def overrides(folder, encoder):
    chosen = [f"vars.ratings={folder}/ratings.tsv", f"vars.encoder={encoder}", f"vars.run={folder}"]
    return [*chosen, "steps.features.layers=[1, -1]"]
