import pytest

from zhupi.abduction.people import as_event
from zhupi.abduction.prompts import RELATIONS, questions
from zhupi.abduction.sentences import first_sentence, is_english, is_near_duplicate, story_fault


@pytest.mark.parametrize(
    ("observation", "head", "restored"),
    [
        ("Tom gave Mary a gift.", "PersonX gave PersonY a gift", "Tom takes Mary's hand"),
        ("Mr. Smith met Amy Lee in Paris.", "PersonX met PersonY in Paris", "Mr. Smith takes Amy Lee's hand"),
        ("When Tom's dog ran, Tom ran.", "When PersonX's dog ran, PersonX ran", "Tom takes someone's hand"),
        ("Zorblat called Sue.", "PersonX called PersonY", "Zorblat takes Sue's hand"),
        ("Then Rowan met Priya.", "Then PersonX met PersonY", "Rowan takes Priya's hand"),
        ("Sue and I left.", "PersonX and PersonY left", "Sue takes my hand"),
        ("She was born in May.", "PersonX was born in May", "she takes someone's hand"),
        ("I'm sad.", "PersonX is sad", "I take someone's hand"),
        ("Summer came to New York.", "Summer came to New York", "someone takes someone's hand"),
    ],
)
def test_names_become_placeholders_and_come_back(observation, head, restored):
    event = as_event(observation)
    assert (event.head, event.restore("PersonX takes person y's hand")) == (head, restored)


@pytest.mark.parametrize(
    ("observation", "tail", "restored"),
    [
        ("I'm going home.", "PersonX is tired", "I am tired"),
        ("We left.", "PersonX was late", "we were late"),
        ("I left.", "because PersonX tries to", "because I try to"),
        ("They left.", "PersonX watches PersonX's toys", "they watch their toys"),
        ("I left.", "to give PersonX gifts", "to give me gifts"),
        ("She left.", "to see if PersonX goes", "to see if she goes"),
    ],
)
def test_a_pronoun_comes_back_with_its_case_and_its_verb(observation, tail, restored):
    assert as_event(observation).restore(tail) == restored


def test_a_letter_in_a_word_is_not_a_person():
    assert as_event("Tom fell.").restore("to get X an X-ray") == "to get Tom an X-ray"


@pytest.mark.parametrize(
    ("text", "first"),
    [
        (" He left. She stayed.", "He left."),
        ("Mr. Li paid $3.50 at 5 p.m. today! Then", "Mr. Li paid $3.50 at 5 p.m. today!"),
        ('He said "no." She left.', 'He said "no."'),
        ("No end\nStory: more.", "No end"),
        ("", ""),
    ],
)
def test_first_sentence(text, first):
    assert first_sentence(text) == first


def test_a_negation_is_not_a_near_duplicate():
    sentence = "Tom did want to go to the big store with his mother today."
    assert is_near_duplicate(sentence, sentence.upper().replace("BIG ", ""))
    assert not is_near_duplicate(sentence, sentence.replace("did", "did not"))


@pytest.mark.parametrize(
    "text",
    [
        "汤姆滑倒了。",
        "Том упал.",
        "Il pleut.",
        "Das Kind hat Hunger.",
        "Il a glissé sur la glace.",
        "Er ist auf dem Eis ausgerutscht.",
        "12 + 3",
    ],
)
def test_other_languages_are_named_as_the_fault(text):
    assert str(story_fault(1000, "Tom slipped.", text)).startswith("obs2 does not read as English")


@pytest.mark.parametrize(
    "text", ["José ate a taco al pastor.", "Tom slipped 🐼.", "Li wrote 好 on the wall.", "Go!"]
)
def test_english_with_foreign_bits_passes(text):
    assert is_english(text)


def test_the_presets_ask_each_relation_once():
    asked = {
        preset: {r for side, r in questions(preset) if side == "obs1"} for preset in ("gap", "paper", "code")
    }
    assert (
        asked["paper"]
        == {"isAfter", "xReason", "oEffect", "oReact", "oWant"}
        == set(RELATIONS) - asked["code"]
    )
    assert set(RELATIONS) - asked["gap"] == {"isAfter", "xIntent", "xReason"}
    assert len(questions("gap")) == 11
