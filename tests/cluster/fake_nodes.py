"""Loaded by the autoscaler of the tests' head."""

import uuid

from ray._private import ray_constants
from ray.autoscaler._private.fake_multi_node.node_provider import FakeMultiNodeProvider


class Provider(FakeMultiNodeProvider):
    """Ray's fake nodes share one folder for a job's files, and each new one deletes it under the others."""

    def _create_node_with_resources_and_labels(self, *arguments):
        with self.lock:
            ray_constants.DEFAULT_RUNTIME_ENV_DIR_NAME = f"runtime_resources_{uuid.uuid4().hex}"
            super()._create_node_with_resources_and_labels(*arguments)
