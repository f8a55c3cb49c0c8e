import multiprocessing
import os
import signal
import time

import numpy as np
import psutil
import pytest

from zhupi.errors import InputError
from zhupi.gec.steps import TrainTagger
from zhupi.training.data import Batches
from zhupi.training.feed import Feed

pytestmark = pytest.mark.skipif(not psutil.LINUX, reason="loaders need Linux")


@pytest.fixture
def task(workshop):
    task = TrainTagger(workshop.step("unused", data=[{"path": workshop.data, "epochs": 10}])).task
    task.build()
    return task


def test_loaders_give_the_same_batches_in_the_same_order_and_then_end(task):
    feed, before = Feed(task, Batches(task.training)), set(multiprocessing.active_children())
    np.testing.assert_equal(list(feed.steps(4, loaders=2)), list(feed.steps(4, loaders=0)))
    inputs = feed.steps(0, loaders=2)
    next(inputs)
    assert len(set(multiprocessing.active_children()) - before) == 2
    inputs.close()
    assert set(multiprocessing.active_children()) == before


def test_a_loaders_error_arrives_as_one_line(task):
    trainer, collate = os.getpid(), task.collate

    def failing(rows):
        if os.getpid() != trainer:
            raise InputError("one line")
        return collate(rows)

    task.collate = failing
    with pytest.raises(InputError, match=r"^one line$"):
        list(Feed(task, Batches(task.training)).steps(0, loaders=1))


def test_loaders_with_full_pipes_end_when_their_trainer_is_killed(task):
    collate, (receiver, sender) = task.collate, multiprocessing.Pipe()
    task.collate = lambda rows: {
        name: tensor.repeat_interleave(2000, 0) for name, tensor in collate(rows).items()
    }

    def train():
        inputs = Feed(task, Batches(task.training)).steps(0, loaders=2)
        next(inputs)
        sender.send([child.pid for child in multiprocessing.active_children()])
        os.kill(os.getpid(), signal.SIGKILL)

    multiprocessing.get_context("fork").Process(target=train).start()
    loaders, deadline = receiver.recv(), time.monotonic() + 60
    assert len(loaders) == 2
    while any(map(is_running, loaders)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
