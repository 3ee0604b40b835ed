"""`--slurm`: its settings and its server here, and the rest in on_slurm.py, beside a real cluster."""

import subprocess
import sys
from pathlib import Path

import pytest

from collatio import settings
from collatio.errors import UsageError
from collatio.pipeline.cluster.serving import served

HERE = Path(__file__).parent
linux = pytest.mark.skipif(sys.platform != "linux", reason="SLURM runs on Linux")


@linux
def test_on_a_real_cluster(tmp_path):
    inside = [sys.executable, "-m", "pytest", "-q", "--basetemp", tmp_path / "inside", HERE / "on_slurm.py"]
    script = HERE.parents[1] / "scripts" / "with-slurm"
    done = subprocess.run([script, *inside], capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip(done.stderr.strip())
    assert done.returncode == 0, done.stdout + done.stderr


def slurm_table(tmp_path, text):
    (tmp_path / "collatio.toml").write_text(f"[slurm]\n{text}")
    return settings.load(tmp_path / "collatio.toml").slurm


def test_time_and_memory_are_taken_as_people_write_them(tmp_path):
    times = [slurm_table(tmp_path, f"time = {time}").time for time in (90, '"4:00:00"', '"1-00:00:30"')]
    sizes = [slurm_table(tmp_path, f"memory = {size}").memory for size in (16, '"16 GB"', '"500m"')]
    assert (times, sizes) == ([90, 240, 1441], ["16G", "16G", "500M"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('time = "4:00"', "HH:MM:SS"),
        ('partiton = "gpu"', "use partition"),
        ('partition = "gpu\\nreboot"', "slurm.partition"),
        ('server = "vllm serve model"', "{port}"),
        ("shards = 0", "slurm.shards"),
    ],
)
def test_unsound_settings_are_refused(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        slurm_table(tmp_path, text)


def test_without_slurm_nothing_is_begun(desk, monkeypatch):
    desk.fill(1)
    monkeypatch.setenv("PATH", str(desk.root))
    with pytest.raises(UsageError, match="login node"):
        desk.run(slurm=True)
    with pytest.raises(UsageError, match="leave out --shard"):
        desk.run(slurm=True, shard="1/2")
    assert not desk.out.exists()


@linux
@pytest.mark.parametrize(
    ("command", "minutes", "cause"),
    [("no-such-server {port}", 1, "status 127"), ("sleep {port}", 0.001, "server_wait")],
)
def test_a_server_that_never_answers_is_named(monkeypatch, command, minutes, cause):
    monkeypatch.setenv("VLLM_API_KEY", "key")
    with pytest.raises(UsageError, match=cause), served(command, minutes):
        pass
