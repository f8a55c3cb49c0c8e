import gzip
import re

import pytest
import yaml
from jsonschema import Draft4Validator

from tests.tiny import ROOT
from zhupi.distributed.capacity import NODE_TYPES, worker_nodes

CLUSTER = ROOT / "cluster"
SPEC_KEYS = {"RayCluster": None, "RayJob": "rayClusterSpec", "RayService": "rayClusterConfig"}


def load(name):
    return yaml.safe_load((CLUSTER / name).read_bytes())


def strict(schema):
    """Kubernetes drops an unknown key in silence."""
    if isinstance(schema, dict):
        closed = (
            {"additionalProperties": False}
            if schema.get("type") == "object" and "properties" in schema
            else {}
        )
        return closed | {key: strict(value) for key, value in schema.items()}
    return schema


@pytest.mark.parametrize("cloud", ["aws", "gcp"])
def test_an_autoscaler_config_is_valid_private_and_scales_spot_workers_from_zero(cloud):
    from ray.autoscaler._private.util import prepare_config, validate_config

    config = load(f"{cloud}.yaml")
    validate_config(prepare_config(config))
    assert not config.get("file_mounts") and not config.get("cluster_synced_files")
    groups = config["available_node_types"]
    assert groups.pop("head")["resources"] == {"CPU": 0} and config["auth_mode"] == "token"
    assert "--dashboard-host=127.0.0.1" in config["head_start_ray_commands"][-1]
    assert all(g["min_workers"] == 0 and "spot" in str(g["node_config"]).lower() for g in groups.values())
    assert worker_nodes(load(f"{cloud}.yaml")) == [{"CPU": 8, "GPU": 1}] * 4 + [{"CPU": 8}] * 10


def test_gcps_disks_name_a_type_in_the_clusters_zone():
    config = load("gcp.yaml")
    for group in config["available_node_types"].values():
        (disk,) = group["node_config"]["disks"]
        zone = config["provider"]["availability_zone"]
        assert disk["initializeParams"]["diskType"] == f"zones/{zone}/diskTypes/pd-balanced"


@pytest.mark.parametrize("path", sorted(CLUSTER.glob("kuberay/*")), ids=lambda path: path.name)
def test_a_manifest_fits_its_definition(data, path):
    manifest = load(path)
    with gzip.open(data / f"kuberay/ray.io_{manifest['kind'].lower()}s.yaml.gz") as file:
        versions = yaml.load(file, getattr(yaml, "CSafeLoader", yaml.SafeLoader))["spec"]["versions"]
    (version,) = (version for version in versions if version["name"] == "v1")
    validator = Draft4Validator(strict(version["schema"]["openAPIV3Schema"]))
    validator.validate(manifest)

    spec = manifest["spec"].get(SPEC_KEYS[manifest["kind"]], manifest["spec"])
    assert f"ray=={spec['rayVersion']}\n" in (ROOT / "requirements.lock").read_text()
    for variable in spec["headGroupSpec"]["template"]["spec"]["containers"][0]["env"][1:]:
        groups = []
        for group in spec["workerGroupSpecs"]:
            limits = group["template"]["spec"]["containers"][0]["resources"]["limits"]
            shape = {"CPU": limits["cpu"], "GPU": limits.get("nvidia.com/gpu"), "max": group["maxReplicas"]}
            groups.append({name: amount for name, amount in shape.items() if amount})
        assert (variable["name"], yaml.safe_load(variable["value"])) == (NODE_TYPES, groups)
    spec["workerGroupSpecs"][0]["maxReplica"] = 1
    assert not validator.is_valid(manifest)


def test_just_the_containers_that_reserve_a_gpu_are_given_one():
    lines = re.findall("^ENV (.*)", (CLUSTER / "Dockerfile").read_text(), re.MULTILINE)
    image = dict(pair.split("=") for pair in " ".join(lines).split())
    assert image["NVIDIA_VISIBLE_DEVICES"] == "all" and "compute" in image["NVIDIA_DRIVER_CAPABILITIES"]
    assert image["LD_LIBRARY_PATH"] == "/usr/local/nvidia/lib64"
    for config in map(load, ("aws.yaml", "gcp.yaml")):
        for name, group in config["available_node_types"].items():
            docker = config["docker"] | group.get("docker", {})
            options = docker.get("head_run_options" if name == "head" else "worker_run_options", [])
            assert ("--env NVIDIA_VISIBLE_DEVICES=void" in options) != ("GPU" in group["resources"])
    for manifest in map(load, CLUSTER.glob("kuberay/*")):
        spec = manifest["spec"].get(SPEC_KEYS[manifest["kind"]], manifest["spec"])
        for group in [spec["headGroupSpec"], *spec["workerGroupSpecs"]]:
            (container,) = group["template"]["spec"]["containers"]
            declines = {"name": "NVIDIA_VISIBLE_DEVICES", "value": "void"} in container.get("env", ())
            assert declines != ("nvidia.com/gpu" in container["resources"]["limits"])


def test_the_services_own_config_is_valid():
    from ray.serve.schema import ServeDeploySchema

    from zhupi.serve.settings import ServerSettings

    config = ServeDeploySchema.model_validate(
        yaml.safe_load(load("kuberay/rayservice.yaml")["spec"]["serveConfigV2"])
    )
    (application,) = config.applications
    tasks = ServerSettings.for_tasks().parse(application.args, "rayservice.yaml").tasks
    assert [deployment.name for deployment in application.deployments] == ["ingress", *tasks]
