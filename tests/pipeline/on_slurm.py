"""Tests that need a cluster. test_slurm.py runs them with scripts/with-slurm, where there is no internet."""

import json
import shlex
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

import collatio
from collatio.errors import UsageError
from collatio.pipeline.sharding import shard_of

HERE = Path(__file__).parent
ENDED = ("stopped", "lost")  # SLURM may kill a cancelled job before it has written its report


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, slurm("squeue")
        time.sleep(0.1)


def drained():
    until(lambda: not slurm("squeue", "--noheader"))


@contextmanager
def nothing_starts():
    """Running jobs go on. One that is requeued stays queued, however long the test takes to look."""
    slurm("scontrol", "update", "PartitionName=main", "State=DOWN")
    try:
        yield
    finally:
        slurm("scontrol", "update", "PartitionName=main", "State=UP")


def standin(ids):
    return shlex.join([sys.executable, str(HERE / "vllm_standin.py"), "{port}", str(ids)])


def states(desk):
    return [job.state for job in collatio.status(desk.out).jobs]


@pytest.fixture(autouse=True)
def tidy(desk, monkeypatch):
    monkeypatch.chdir(desk.root)
    yield
    slurm("scancel", "--partition", "main")
    for log in desk.root.rglob("*_log.out"):
        print(log.read_text())


def test_cancelled_and_requeued_jobs_end_in_the_workspace_of_a_single_run(desk, cli):
    expected = desk.fill(12)
    (desk.scans / "bad.png").write_bytes(b"no image")
    midway = [[name for name in expected if shard_of(name, 3) == shard][2] for shard in (1, 2)]
    for page in midway:
        (desk.control / f"hang-{page}").touch()
    Path("collatio.toml").write_text('[slurm]\nshards = 3\ncpus = 1\npartition = "main"\ntime = "0:30:00"')
    submitted = cli(*desk.arguments(), "--slurm")
    assert submitted.returncode == 0 and "Submitted 3 jobs" in submitted.stdout, submitted.stderr
    for page in midway:
        desk.wait_for_call(page)
    with pytest.raises(UsageError, match="scancel --name"):
        desk.run(slurm=True)

    cancelled, warned, _ = (job.slurm_id for job in collatio.status(desk.out).jobs)
    with nothing_starts():
        slurm("scancel", cancelled)
        slurm("scancel", "--signal", "USR2", warned)  # as SLURM does shortly before the time is up
        until(lambda: states(desk)[0] in ENDED and states(desk)[1] == "queued")
        for page in midway:
            (desk.control / f"hang-{page}").unlink()
    drained()
    overview = collatio.status(desk.out)
    first, second, _ = overview.jobs
    assert (first.state in ENDED, first.attempts, second.state, second.attempts) == (True, 1, "finished", 2)
    assert overview.waiting >= 2 and set(overview.failures) <= {"bad"}

    assert len(desk.run(slurm=True).submitted) == len({1, shard_of("bad", 3)})
    drained()
    assert Counter(call[0] for call in desk.calls() if call[0] != "bad") == Counter([*expected, *midway])
    on_cluster, desk.out = desk.files(), desk.root / "single"
    desk.run()
    assert on_cluster == desk.files()


def test_a_job_resumes_whether_slurm_requeues_it_or_only_warns_it(desk):
    expected = desk.fill(2)
    for page in expected:
        (desk.control / f"hang-{page}").touch()
    requeued, warned = desk.run(slurm={"cpus": 1}).submitted
    for page in expected:
        desk.wait_for_call(page)
    with nothing_starts():
        slurm("scontrol", "requeue", requeued)  # the two ways of pre-empting
        slurm("scancel", "--signal", "TERM", warned)
        until(lambda: states(desk) == ["queued"] * 2)
        for page in expected:
            (desk.control / f"hang-{page}").unlink()
    drained()
    assert desk.texts() == expected and [job.attempts for job in collatio.status(desk.out).jobs] == [2, 2]


def test_each_job_has_its_own_server_and_all_share_the_limits(desk):
    desk.fill(8)
    ids = desk.root / "ids"
    server = standin(ids)
    options = {"escalate": "vllm:model", "budget": 0.5, "witness": desk.engine, "guards": False}
    desk.run(slurm={"shards": 2, "cpus": 1, "server": server}, price_page=1, **options)
    drained()
    overview = collatio.status(desk.out)
    assert (states(desk), overview.cost, sum(job.spent for job in overview.jobs)) == (["finished"] * 2, 4, 4)
    assert list(desk.texts().values()).count("served\n") == 4

    desk.out = desk.root / "limited"
    limited = {"engine": "vllm:model", "witness": "builtin", "guards": False, "price_page": 1, "max_cost": 5}
    desk.run(slurm={"shards": 2, "cpus": 1, "server": server}, **limited)
    drained()
    assert (states(desk), collatio.status(desk.out).cost) == (["stopped"] * 2, 4)
    assert len(ids.read_text().split()) == 8
    until(lambda: not any(map(is_alive, ids.read_text().split())))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(int(process)).status() != psutil.STATUS_ZOMBIE
    return False


def test_a_job_that_is_killed_outright_leaves_no_server_and_shows_as_lost(desk):
    desk.fill(1)
    (desk.control / "hang-1").touch()
    ids = desk.root / "ids"
    server = standin(ids)
    desk.run(slurm={"cpus": 1, "server": server})
    desk.wait_for_call("1")
    psutil.Process(int(desk.calls()[0][1])).parent().kill()
    (desk.control / "hang-1").unlink()
    until(lambda: not any(map(is_alive, ids.read_text().split())))
    drained()
    assert states(desk) == ["lost"]


def test_images_are_downloaded_before_the_jobs_begin(desk):
    desk.add("a.png", 7)
    images = [{"resource": {"@id": "http://127.0.0.1:8000/scans/a.png"}}]
    canvases = [{"@id": "http://127.0.0.1:8000/canvas", "width": 8, "height": 8, "images": images}]
    Path("book.json").write_text(json.dumps({"@type": "sc:Manifest", "sequences": [{"canvases": canvases}]}))
    library = subprocess.Popen([sys.executable, "-m", "http.server", "8000", "--bind", "127.0.0.1"])
    try:
        until(lambda: ":8000" in slurm("ss", "-ltn"))
        (job,) = desk.run("book.json", slurm={"cpus": 1, "sbatch": {"hold": True}}).submitted
    finally:
        library.kill()
        library.wait()
    assert states(desk) == ["queued"]
    slurm("scontrol", "release", job)
    drained()
    assert list(desk.texts().values()) == ["grey 7\n"]


def test_what_slurm_refuses_is_said(desk):
    desk.fill(2)
    with pytest.raises(UsageError, match="nvalid partition"):
        desk.run(slurm={"partition": "none"})
    assert states(desk) == ["stopped"] * 2
