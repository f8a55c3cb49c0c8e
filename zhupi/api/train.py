"""Training a model, in process or on Ray Train."""

from functools import partial

from zhupi.abduction.tasks import ChooserTask, CometTask, GeneratorTask
from zhupi.config.abduction import ChooserTrainStep, CometTrainStep, GeneratorTrainStep
from zhupi.config.gec import TrainStep
from zhupi.distributed.cluster import connect
from zhupi.distributed.train.launch import train_on_ray
from zhupi.errors import InputError
from zhupi.gec.task import TaggerTask
from zhupi.models.hub import locate
from zhupi.pipeline.engines import Engine
from zhupi.progress import Progress, silent
from zhupi.training.data import Batches
from zhupi.training.engine import PlainEngine
from zhupi.training.loop import Trainer
from zhupi.training.metrics import announce
from zhupi.training.run_folder import RunFolder
from zhupi.training.settings import TrainingSettings
from zhupi.training.task import Task


def train(step: TrainingSettings, engine: Engine, progress: Progress = silent) -> bool:
    """Returns False if the run was finished already."""
    needs_ray = step.resources.workers > 1 or step.resources.zero_stage is not None
    if needs_ray and engine.name == "local":
        raise InputError(
            "resources.workers over 1 and resources.zero_stage need Ray; leave out --engine local"
        )
    task, starter = _task(step)
    folder, listener = RunFolder(step.output), partial(announce, progress=progress)
    with folder.claimed_for(task):
        if folder.saved_step() == len(Batches(task.training)) and folder.best.exists():
            return False
        # One download here, not one on each worker.
        locate(task.base, starter)
        if engine.uses_ray(needs_ray):
            with connect(engine.address):
                train_on_ray(task, listener)
        else:
            Trainer(task, PlainEngine).run(listener)
    return True


def _task(step: TrainingSettings) -> tuple[Task, str]:
    """With the starter that its base may name."""
    match step:
        case CometTrainStep():
            return CometTask(step.model, step.training()), "comet"
        case GeneratorTrainStep():
            return GeneratorTask(step.model, step.training()), "explain"
        case ChooserTrainStep():
            return ChooserTask(step.model, step.training()), "choose"
    assert isinstance(step, TrainStep)
    return TaggerTask(step.model, step.training(), step.dev, step.decoding), "correct"
