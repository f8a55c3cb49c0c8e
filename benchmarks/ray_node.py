"""python benchmarks/ray_node.py ADDRESS CPUS adds a node to a Ray on loopback, which `ray start` refuses."""

import os
import signal
import sys

from ray._private.node import Node
from ray._private.parameter import RayParams

if __name__ == "__main__":
    address, cpus = sys.argv[1:]
    ports = {"min_worker_port": 0, "max_worker_port": 0, "dashboard_agent_listen_port": 0}
    sizes = {"num_cpus": int(cpus), "num_gpus": 0, "object_store_memory": 100 << 20}
    # In the head's folder, this node would unpack a job's files anew and so delete the driver's.
    own_folder = f"runtime_resources_{os.getpid()}"
    parameters = RayParams(
        gcs_address=address, redis_address=address, runtime_env_dir_name=own_folder, **ports, **sizes
    )
    node = Node(parameters, head=False)
    print("Ray runtime started", flush=True)
    signal.pause()
