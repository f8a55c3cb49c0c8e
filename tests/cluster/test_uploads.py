"""What leaves the clone with a job or an image, and what a job may not leave in its copy of it."""

import re
import shutil
import subprocess
import zipfile

import pytest
import yaml

from tests.tiny import ROOT

CODE_AND_MODELS = ("zhupi", "pipelines", "jobs/*.py")
PRIVATE_NAMES = ("王明.docx", "essay.txt", "essay.md", "pairs.tsv", "class.csv", "out.json", "王明", ".env")
PRIVATE_FOLDERS = (
    *(
        "",
        "feedback",
        "feedback/essays",
        "class/zhupi",
        "examples/essays",
        "examples/mine",
        "jobs",
        "pipelines",
    ),
    *(
        "pipelines/data",
        "zhupi",
        "zhupi/feedback",
        "zhupi/gec/feedback",
        "zhupi/chinese",
        "zhupi/starters",
    ),
    *("zhupi/starters/correct", "zhupi/teaching/review/templates", "zhupi/serve/page", "tests/cases"),
)


def tracked(*paths):
    listed = subprocess.run(["git", "ls-files", "--", *paths], cwd=ROOT, capture_output=True, text=True)
    if listed.returncode:
        pytest.skip("needs a clone")
    return set(listed.stdout.splitlines())


def allowed(ignore_file):
    """The files that the list names, without the folders that Ray must be told to enter."""
    return set(re.findall(r"^!/(.+\..+)", (ROOT / ignore_file).read_text(), re.MULTILINE))


def examples_in_pipelines():
    settings = (yaml.safe_dump(yaml.safe_load(path.read_bytes())) for path in ROOT.glob("pipelines/*.yaml"))
    return tracked(*re.findall(r"\bexamples/[\w./-]+", "".join(settings)))


@pytest.mark.parametrize("runtime_env", [None, "jobs/runtime_env.yaml"])
def test_a_job_uploads_code_pipelines_and_starters_alone(tmp_path, runtime_env):
    """If a new file of the package is missing here, list it in .rayignore and .dockerignore."""
    from ray._private.runtime_env.packaging import create_package

    clone = tmp_path / "clone"
    private = {f"{folder}/{name}".lstrip("/") for folder in PRIVATE_FOLDERS for name in PRIVATE_NAMES}
    private |= {"summary.html", "mine.yaml", "marks.py", "notes", "zhupi/feedback/summary.html"}
    for name in tracked() | private:
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        (clone / name).touch()
    for name in (".gitignore", ".rayignore"):
        shutil.copy(ROOT / name, clone)
    excludes = yaml.safe_load((ROOT / runtime_env).read_bytes()).get("excludes") if runtime_env else None
    create_package(str(clone), tmp_path / "sent.zip", include_gitignore=True, excludes=excludes)
    sent = set(zipfile.ZipFile(tmp_path / "sent.zip").namelist())
    assert sent == tracked(*CODE_AND_MODELS) | examples_in_pipelines()


def test_the_image_is_built_from_the_same_list_and_holds_what_the_job_runs():
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    assert [line for line in lines if line and line[0] not in "#!"] == ["*", "/zhupi/**/*.*"]
    copies = re.findall(r"^COPY (.*) \S+$", (ROOT / "cluster/Dockerfile").read_text(), re.MULTILINE)
    copied = set(" ".join(copies).split())
    listed = {line.removeprefix("!/") for line in lines if line.startswith("!")} - {"zhupi"}
    assert listed == allowed(".rayignore") | {name for name in copied if (ROOT / name).is_file()}
    assert copied == {name.partition("/")[0] for name in listed}
    job = yaml.safe_load((ROOT / "cluster/kuberay/rayjob.yaml").read_bytes())
    used = set(re.findall(r"/opt/zhupi/(\S+)", job["spec"]["entrypoint"]))
    assert used and used <= tracked(*CODE_AND_MODELS)


@pytest.mark.parametrize(
    "command",
    [
        ["run", ROOT / "pipelines/gec_correct.yaml", "--set", f"vars.input={ROOT}/examples/essays"],
        ["correct", ROOT / "examples/essays", "-o", "out.jsonl", "--overwrite"],
        ["review", ROOT / "examples/essays", "-o", "feedback"],
        ["gloss", ROOT / "examples/tea.md", "--level", 3, "-o", "tea.html"],
        ["finetune", ROOT / "examples/pairs.tsv", "-o", "mine"],
    ],
    ids=lambda command: command[0],
)
def test_an_output_that_ray_would_delete_is_refused_before_any_work(refused, tmp_path, monkeypatch, command):
    folder = tmp_path / "session_latest/runtime_resources/working_dir_files/_ray_pkg_1"
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    assert "which Ray deletes" in refused(*command)
    assert not list(folder.iterdir())
