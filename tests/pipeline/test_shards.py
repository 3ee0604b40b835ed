"""Shards, the ledger that makes a rerun quick, and what `status` says of jobs."""

import errno
import json
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import collatio
from collatio.errors import UsageError
from collatio.pipeline.sharding import shard_of
from collatio.pipeline.workers import Pool
from collatio.workspace import Workspace, store
from collatio.workspace.jobs import JobReport


@given(st.text(), st.integers(1, 40), st.integers(0, 50))
def test_numbered_pages_are_dealt_evenly(stem, count, run):
    names = [f"{stem.replace(chr(10), '')}-p{run * count + at:04d}" for at in range(1, count + 1)]
    assert sorted(shard_of(name, count) for name in names) == list(range(1, count + 1))


@pytest.mark.parametrize("name", ["scan{}0", "{}v", "box{}/cover", "{}/001"])
def test_other_names_are_spread_too(name):
    sizes = Counter(shard_of(name.format(number), 10) for number in range(5000))
    assert len(sizes) == 10 and max(sizes.values()) < 600


@pytest.mark.parametrize("shard", ["0/4", "5/4", "2", "a/b", "1/0", "", (3, 2)])
def test_a_bad_shard_is_refused(desk, shard):
    with pytest.raises(UsageError, match="K/N"):
        desk.run(shard=shard)


def test_shards_at_once_give_the_workspace_of_a_single_run(desk):
    desk.fill(7)
    desk.add("1.jpg", 50)  # a clash of names, which every shard must settle alike
    (desk.scans / "bad.png").write_bytes(b"no image")
    first, *rest = [Image.new("L", (8, 8), grey) for grey in range(100, 106)]
    first.save(desk.scans / "book.pdf", save_all=True, append_images=rest)
    shards = [desk.start("--shard", f"{number}/3", "--json") for number in (1, 2, 3)]
    names = [json.loads(shard.communicate(timeout=120)[0])["names"] for shard in shards]
    assert [sum("book" in name for name in some) for some in names] == [2, 2, 2]
    assert Counter(call[0] for call in desk.calls()) == Counter(name for some in names for name in some)
    overview = collatio.status(desk.out)
    assert (overview.ok, overview.failed, [job.state for job in overview.jobs]) == (14, 1, ["finished"] * 3)
    assert overview.rate > 0 and sum(job.read for job in overview.jobs) == 15

    sharded, desk.out = desk.files(), desk.root / "single"
    desk.run()
    assert sharded == desk.files()
    desk.add("0.png", 99)
    assert set(desk.run(shard="2/3").names) - {"0"} == set(names[1])
    assert desk.run(desk.scans / "2.png", shard=(shard_of("2", 2) % 2 + 1, 2)).total == 0


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no flock")
@pytest.mark.parametrize("fault", [errno.ENOSYS, errno.ENOLCK])
def test_a_disk_without_flock_will_do(desk, monkeypatch, fault):
    def flock(*_):
        raise OSError(fault, "no locks here")

    expected = desk.fill(4)
    monkeypatch.setattr("fcntl.flock", flock)
    assert [desk.run(shard=f"{number}/2").ok for number in (1, 2)] == [2, 2]
    assert desk.texts() == expected and not list(desk.out.rglob("*.lease"))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no flock")
def test_a_hundred_shards_need_no_flock_that_binds_them(desk, monkeypatch):
    """As on a disk whose locks hold within one node only."""
    expected = desk.fill(200)
    monkeypatch.setattr("fcntl.flock", lambda *_: None)
    monkeypatch.setattr(Pool, "call", lambda _, rank, function, *arguments: function(*arguments))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with ThreadPoolExecutor(100) as threads:
        runs = list(threads.map(lambda number: desk.run(shard=(number, 100)), range(1, 101)))
    assert {run.ok for run in runs} == {2} and desk.texts() == expected
    assert (collatio.status(desk.out).ok, len(desk.calls())) == (200, 200)


def test_a_shard_that_is_overtaken_while_naming_takes_the_other_shards_names(desk, monkeypatch):
    expected, assign = desk.fill(4), store.assign

    def overtaken(*arguments):
        monkeypatch.setattr(store, "assign", assign)
        desk.run(shard="1/2")
        return assign(*arguments)

    monkeypatch.setattr(store, "assign", overtaken)
    desk.run(shard="2/2")
    assert desk.texts() == expected


def test_a_rerun_opens_only_the_records_that_need_it(desk, monkeypatch):
    monkeypatch.setattr(store, "_FEW", 0)
    expected = desk.fill(6)
    (desk.scans / "bad.png").write_bytes(b"no image")
    desk.run()
    desk.add("1.png", 77)
    (desk.out / "2.txt").write_text("mine\n")
    (desk.out / "3.txt").unlink()
    collatio.status(desk.out)  # which must not pass these off as settled
    opened, record = set(), Workspace._record
    monkeypatch.setattr(Workspace, "_record", lambda self, name: opened.add(name) or record(self, name))
    for needed, reused in ({"1", "2", "3", "bad"}, 5), ({"bad"}, 6):
        run = desk.run()
        assert (opened, run.reused, run.ok, run.corrected, run.failed) == (needed, reused, 6, 1, 1)
        opened.clear()
    assert desk.texts() == expected | {"1": "grey 77\n", "2": "mine\n"}

    (desk.root / "titles.csv").write_text("page,label\n4,4v\n")
    assert desk.run(metadata=desk.root / "titles.csv").reused == 6 and desk.page("4").label == "4v"
    assert desk.run(preprocess="binarise").reused == 0


def test_status_sums_up_causes_and_jobs(desk, cli):
    desk.fill(2)
    for name in ("a", "b", "c"):
        (desk.scans / f"{name}.png").write_bytes(b"no image")
    (desk.control / "raise-1").touch()
    desk.run(shard="1/1")
    now = time.time()
    for shard, heard, done in (1, now, 600), (2, now, 600), (3, now - 800, 900):
        report = JobReport(shard=shard, shards=4, task="t", total=900, done=done, read=500)
        report.began, report.updated = heard - 100, heard
        (desk.out / ".collatio" / "jobs" / f"{shard}-of-4").write_text(report.model_dump_json())
    overview = collatio.status(desk.out)
    assert list(overview.causes.values()) == [3, 1] and not any(".png" in cause for cause in overview.causes)
    assert (overview.rate, overview.seconds_left) == pytest.approx((10, 60))
    assert "Jobs: 2 running, 1 lost, 1 not started" in cli("status", desk.out).stdout
