import pytest
import torch

from tests import tiny
from zhupi import Corrector
from zhupi.errors import InputError
from zhupi.gec.model.folder import load_tagger
from zhupi.gec.train.recipe.distil import new_student
from zhupi.gec.train.recipe.settings import StudentSettings
from zhupi.gec.train.recipe.steps import Distil
from zhupi.pipeline.engines import Engine
from zhupi.pipeline.run import Run

SHAPE = {"width": 32, "layers": 1, "heads": 2}


def distil(workshop, name, teacher, epochs=1, shape=SHAPE, **settings):
    values = (
        workshop.step(name, learning_rate=1e-2, batch_size=13).model_dump(exclude_defaults=True) | settings
    )
    values |= {
        "model": {"teacher": str(teacher), **shape},
        "data": [{"path": workshop.data, "epochs": epochs}],
    }
    Run(Engine()).steps({name: Distil.parse(values, name)})
    return workshop.folder / name / "best"


def test_a_student_corrects_like_its_teacher_and_is_a_model_like_any_other(workshop, tiny_model):
    student = distil(workshop, "student", tiny_model, epochs=80)
    corrected = Corrector.load(student).correct_batch([source for source, _ in tiny.PAIRS])
    assert [result.corrected for result in corrected] == [target for _, target in tiny.PAIRS]
    # int8 runs only from an export.
    assert Corrector.load(student, precision="int8").correct("她比我很高。").corrected == "她比我高。"
    assert load_tagger(student).tagger.encoder.config.hidden_size == SHAPE["width"]
    assert workshop.train("over-student", {"encoder": str(student)}, lora={"rank": 2}, max_steps=1).exists()


def test_a_teacher_with_a_linear_head_gives_a_student_with_its_labels(workshop):
    teacher = workshop.train("linear-teacher", {"system": "gector"}, max_steps=1) / "best"
    student = distil(workshop, "linear-student", teacher)
    assert load_tagger(student).tagger.shape.labels == load_tagger(teacher).tagger.shape.labels != ()


def test_a_new_students_first_heads_read_their_neighbours(tiny_model):
    settings = StudentSettings(teacher="", width=48, layers=1, heads=2)
    encoder = new_student(load_tagger(tiny_model).tagger, settings, 0).encoder
    encoder.set_attn_implementation("eager")
    (attention,) = encoder(torch.arange(110, 130)[None], output_attentions=True).attentions
    assert (attention[0, :, 1:-1].argmax(-1) - torch.arange(1, 19)).tolist() == [[-1] * 18, [1] * 18]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lora": {"rank": 2}}, "leave out `lora`"),
        ({"shape": {"width": 384}}, "narrower than the student"),
        ({"shape": {"width": 100}}, "multiple of twice `heads`"),
    ],
)
def test_a_student_that_cannot_be_made_is_refused(workshop, tiny_model, settings, message):
    with pytest.raises(InputError, match=message):
        distil(workshop, "refused-student", tiny_model, **settings)
