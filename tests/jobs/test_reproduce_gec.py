import json

from jobs.reproduce_gec import main
from tests.tiny import PAIRS


def test_all_three_tables_on_all_three_corpora(workshop, tmp_path, capsys):
    def fcgec(labelled):
        entry = {"operation": json.dumps([{"Delete": [0]}])} if labelled else {}
        return lambda start: json.dumps(
            {f"id{n}": {"sentence": start + s, **entry} for n, (s, _) in enumerate(PAIRS[:3])}
        )

    def tabbed(line):
        return lambda start: "".join(
            line.format(n=n, s=start + s, t=start + t) + "\n" for n, (s, t) in enumerate(PAIRS)
        )

    for name, content, start in [
        ("lang8.tsv", tabbed("{s}\t{t}"), ""),
        ("mucgec/MuCGEC_dev.txt", tabbed("{n}\t{s}\t{t}"), "老师说"),
        ("mucgec/MuCGEC_test.txt", tabbed("{n}\t{s}"), "同学说"),
        ("mucgec/filter_sentences.txt", tabbed("{s}"), "同学说"),
        ("fcgec/FCGEC_train.json", fcgec(True), "的"),
        ("fcgec/FCGEC_valid.json", fcgec(True), "了了"),
        ("fcgec/FCGEC_test.json", fcgec(False), "好好"),
        ("mcscset/train.txt", tabbed("{s}\t{t}"), ""),
        ("mcscset/valid.txt", tabbed("{s}\t{t}"), "老师说"),
        ("mcscset/test_gold.txt", tabbed("{s}\t{t}"), "同学说"),
    ]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content(start), encoding="utf-8")
    settings = [
        f"vars.data={tmp_path}",
        f"vars.run={tmp_path}/run",
        f"vars.presets.small.encoder={workshop.encoder}",
        f"vars.presets.small.learners=[{{path: {tmp_path}/lang8.tsv, format: pairs}}]",
    ]
    arguments = ["--test", "--corpora", "mucgec", "fcgec", "mcscset", *(f"--set={s}" for s in settings)]

    assert main(arguments) == 0
    report = capsys.readouterr().out
    assert report == (tmp_path / "run/tables.md").read_text(encoding="utf-8")
    labels = (
        "| MuCGEC dev |",
        "| FCGEC dev |",
        "| FCGEC dev, zero-shot |",
        "| MCSCSet dev |",
        "| MCSCSet test |",
    )
    assert [report.count(label) for label in labels] == [3 + 4, 3, 4, 3, 3]
    assert "Table 4" in report
    written = {path.name for path in (tmp_path / "run/mucgec/focal-gamma2").glob("*.zip")}
    assert written == {"mucgec_test.zip", "mucgec_test_tuned.zip", "fcgec_test.zip"}


def test_the_smoke_preset_runs_on_the_public_corpora(data, tmp_path, capsys):
    settings = [f"--set=vars.run={tmp_path}", f"--set=vars.data={data}/gec"]
    assert main(["--preset=smoke", "--tables=2", "--corpora", "mucgec", "mcscset-dev", *settings]) == 0
    assert capsys.readouterr().out.count("| + FL + TD |") == 2


def test_the_papers_preset_says_where_its_model_comes_from(tmp_path, capsys):
    assert main(["--preset=paper", f"--set=vars.data={tmp_path}"]) == 2
    assert "write it here with `zhupi convert`" in capsys.readouterr().err
