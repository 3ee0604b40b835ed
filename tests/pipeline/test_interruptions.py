"""Whatever stops a run, finished pages stay and the same command finishes the job."""

import errno
import os
import signal
import sys

import psutil
import pytest

import collatio
from collatio.errors import WorkspaceError
from collatio.pipeline.workers import cores


def test_corrupt_file_fails_alone_and_is_read_once_mended(desk, cli):
    expected = desk.fill(3)
    (desk.scans / "2.png").write_bytes((desk.scans / "2.png").read_bytes()[:45])
    done = cli(*desk.arguments())
    assert done.returncode == 1
    assert "2 ok, 1 failed" in done.stdout and "2.png" in done.stdout
    assert set(desk.texts()) == {"1", "3"}
    assert desk.page("2").status == "failed"
    assert cli("status", desk.out).returncode == 1
    desk.add("2.png", 2)
    assert cli(*desk.arguments()).returncode == 0
    assert desk.texts() == expected


@pytest.mark.parametrize(("fault", "cause"), [("die", "worker died"), ("raise", "a fault in the engine")])
def test_engine_fault_costs_only_its_page(desk, fault, cause):
    expected = desk.fill(5)
    (desk.control / f"{fault}-2").touch()
    run = desk.run(jobs=1)
    assert (run.ok, list(run.failures)) == (4, ["2"])
    assert cause in run.failures["2"] and "2.png" in run.failures["2"]
    (desk.control / f"{fault}-2").unlink()
    assert desk.run().reused == 4
    assert desk.texts() == expected


@pytest.mark.parametrize("how", ["kill", "interrupt"])
def test_stopped_run_resumes(desk, how):
    if how == "interrupt" and sys.platform == "win32":
        pytest.skip("Windows cannot send Ctrl-C to one process")
    expected = desk.fill(5)
    (desk.control / "hang-3").touch()
    process = desk.start("--jobs", "1")
    desk.wait_for_call("3")
    workers = psutil.Process(process.pid).children()
    process.kill() if how == "kill" else process.send_signal(signal.SIGINT)
    process.wait(120)
    (desk.control / "hang-3").unlink()
    errors = process.communicate(timeout=120)[1]  # returns only when the workers have ended too
    assert workers and "Traceback" not in errors
    if how == "interrupt":
        assert process.returncode == 130 and "same command" in errors
    summary = collatio.status(desk.out)
    assert (summary.ok, summary.failed, summary.waiting) == (2, 0, 3)
    assert desk.run().reused == 2
    assert desk.texts() == expected


@pytest.mark.parametrize("writes", range(1, 7))
def test_full_disk_at_any_write_loses_nothing_and_never_looks_like_an_edit(desk, monkeypatch, writes):
    expected = desk.fill(2)
    desk.add("1.png", 100)
    desk.run(desk.scans / "1.png")
    desk.add("1.png", 1)
    left = [writes]

    def fsync(descriptor):
        left[0] -= 1
        if left[0] <= 0:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(WorkspaceError, match="No space left"):
        patch.setattr(os, "fsync", fsync)
        desk.run(jobs=1)
    assert desk.texts()["1"] in ("grey 100\n", "grey 1\n")
    assert not list(desk.out.rglob("*.part"))
    assert desk.run().corrected == 0
    assert desk.texts() == expected


def test_two_runs_share_a_workspace(desk):
    expected = desk.fill(40)
    processes = [desk.start(), desk.start()]
    for process in processes:
        assert "40 ok" in process.communicate(timeout=120)[0]
    assert desk.texts() == expected
    assert {len(page.readings) for page in collatio.Workspace(desk.out).pages()} == {1}


@pytest.mark.parametrize("jobs", [None, 1, 64])
def test_workers_times_threads_stay_within_the_cores(desk, jobs):
    desk.fill(12)
    desk.run(jobs=jobs)
    threads = {process: int(count) for _, process, count in desk.calls()}
    assert 1 <= sum(threads.values()) <= cores()
    if jobs == 1:
        assert list(threads.values()) == [cores()]


def test_damaged_record_is_left_alone(desk):
    desk.fill(2)
    desk.run()
    (desk.out / "1.json").write_text("{")
    run = desk.run()
    assert run.ok == 1 and "1.json: is damaged" in run.failures["1"]
    assert [page.name for page in run.pages()] == ["2"]
    assert (desk.out / "1.json").read_text() == "{"
    (desk.out / "1.json").unlink()
    run = desk.run()
    assert (run.ok, run.corrected) == (2, 0)


def test_damaged_record_fails_only_its_own_import(desk):
    desk.fill(2)
    desk.run()
    (desk.out / "1.json").write_text("{")
    page = '<Page><TextBlock><TextLine><String CONTENT="mine"/></TextLine></TextBlock></Page>'
    files = [desk.root / f"{name}.xml" for name in "12"]
    for file in files:
        file.write_text(f"<alto><Layout>{page}</Layout></alto>")
    result = collatio.import_pages(files, desk.out)
    assert (result.names, list(result.failures)) == (["2"], [str(files[0])])
