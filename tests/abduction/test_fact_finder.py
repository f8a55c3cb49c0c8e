import csv
import json
import pickle
from pathlib import Path

import pytest

from tests.tiny_cogen import STORIES, TAILS
from zhupi import FactFinder, Inference, ZhupiError
from zhupi.abduction.fact_finder import InferStage
from zhupi.abduction.prompts import RELATIONS
from zhupi.abduction.spec import FACTS
from zhupi.cli import views
from zhupi.formats.arrow import to_dict
from zhupi.serve.settings import ServerSettings

SENTENCES = [sentence for story in STORIES for sentence in story[:2]]


@pytest.fixture(scope="module")
def finder(cogen):
    return FactFinder.load(cogen.comet, relations=list(TAILS), facts_per_relation=2)


@pytest.fixture
def command(zhupi, cogen):
    Path("in.txt").write_text("\n".join(SENTENCES))
    return "facts", "--model", cogen.comet, "--relations", ", ".join(TAILS), "--facts-per-relation", 2


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_it_says_what_it_was_taught_with_the_names_put_back(finder):
    facts = finder.find("Tom slipped.").facts
    assert Inference("isAfter", "Tom wakes up") in facts
    assert {fact.text for fact in facts if fact.relation == "xReact"} == set(TAILS["xReact"])
    assert list(dict.fromkeys(fact.relation for fact in facts)) == list(TAILS)


def test_every_relation_is_asked_by_default(cogen):
    assert {fact.relation for fact in FactFinder.load(cogen.comet).find("Tom slipped.").facts} == set(
        RELATIONS
    )


def test_blank_and_bad_rows_leave_their_neighbours_alone(finder):
    blank, chinese, good, missing, long = finder.find_batch(
        [" ", "他跑了。", "Tom slipped.", None, "a " * 501]
    )
    assert (blank.facts, blank.error) == ([], None) and good == finder.find("Tom slipped.")
    assert "English" in chinese.error and "missing" in missing.error and "1,000" in long.error
    assert finder.find("") == blank
    with pytest.raises(ZhupiError, match="English"):
        finder.find("他跑了。")
    with pytest.raises(ZhupiError, match="not one string"):
        finder.find_batch("Tom slipped.")


def test_it_pickles_by_its_settings(finder):
    assert len(pickle.dumps(finder)) < 1000
    assert pickle.loads(pickle.dumps(finder)).find("Tom slipped.") == finder.find("Tom slipped.")


def test_the_command_agrees_with_the_class(zhupi, command, finder):
    expected = [to_dict(result) for result in finder.find_batch(SENTENCES)]
    code, out, err = zhupi(*command, "in.txt")
    assert code == 0 and f"{sum(len(each['facts']) for each in expected)} facts" in err
    assert records(out) == [{"row": n, "text": text} | expected[n] for n, text in enumerate(SENTENCES)]
    assert records(zhupi(*command, "--text", SENTENCES[0]).out) == records(out)[:1]

    Path("in.csv").write_text(f"id,obs1\n007,{SENTENCES[0]}\n008,他跑了。\n", encoding="utf-8")
    assert zhupi(*command, "in.csv", "--column", "obs1", "-o", "out.csv").code == 3
    good, bad = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert (good["id"], json.loads(good["facts"])) == ("007", expected[0]["facts"])
    assert "English" in bad["error"]


def test_a_sample_estimates_the_whole_run(zhupi, command):
    code, out, err = zhupi(*command, "in.txt", "--sample", 3)
    assert code == 0 and len(records(out)) == 3 and f"Expected: {len(SENTENCES)} rows" in err
    assert all(record["text"] == SENTENCES[record["row"]] for record in records(out))


def test_a_stopped_run_goes_on_from_its_finished_shards(zhupi, command, monkeypatch):
    expected = zhupi(*command, "in.txt").out
    seen = []
    over = InferStage.over

    def watched(stage, comet):
        def infer(sentences):
            if len(seen) >= stop_at:
                raise KeyboardInterrupt
            seen.extend(sentence.text for sentence in sentences)
            return over(stage, comet)(sentences)

        return infer

    monkeypatch.setattr(InferStage, "over", watched)
    monkeypatch.setattr(type(FACTS), "shard_characters", 40)
    stop_at = 4
    assert zhupi(*command, "in.txt", "-o", "out.jsonl").code == 130 and not Path("out.jsonl").exists()
    stop_at = len(SENTENCES)
    assert zhupi(*command, "in.txt", "-o", "out.jsonl").code == 0
    assert seen == SENTENCES and Path("out.jsonl").read_text() == expected


def test_wrong_options_get_one_line(refused, command):
    assert "xWant" in refused("facts", "in.txt", "--relations", "xwant")
    assert "write .jsonl" in refused(*command, "in.txt", "-o", "out.txt")
    assert "not both" in refused(*command, "in.txt", "--text", "Tom slipped.")


def test_a_terminal_shows_a_line_for_each_relation(finder, capsys):
    views.show_facts({"text": "Tom slipped."} | to_dict(finder.find("Tom slipped.")), ["text"])
    assert [line.split()[0] for line in capsys.readouterr().out.strip().splitlines()] == ["text", *TAILS]


def test_a_server_offers_it_only_when_asked():
    settings = ServerSettings.for_tasks()
    assert [spec.name for spec in settings().served()] == ["correct", "complexity", "explain", "choose"]
    assert settings.from_overrides([], ["facts"], "cpu").served() == [FACTS]
