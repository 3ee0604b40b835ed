"""Engines whose replies come later."""

import collatio


def test_a_deferred_page_waits_and_keeps_its_witness(desk, cli):
    desk.fill(3)
    desk.engine = f"later:{desk.control}"
    done = cli(*desk.arguments())
    assert done.returncode == 1 and "3 pages are in a batch." in done.stdout
    assert collatio.status(desk.out).waiting == 3 and not list(desk.out.glob("*.*[tn]"))

    (desk.control / "ready").touch()
    run = desk.run()
    assert (run.ok, run.deferred, desk.page("2").text) == (3, None, "GREY 2")
    assert len(desk.calls()) == 3 and len(desk.page("2").readings) == 2
    assert not list(desk.out.glob(".collatio/aside/*"))


def test_a_deferred_escalation_keeps_the_first_reading_and_its_place_in_the_budget(desk):
    desk.fill(4)
    later = f"later:{desk.control}"
    options = {"escalate": later, "budget": 0.5, "witness": desk.engine}
    for _ in range(2):
        run = desk.run(**options)
        assert (run.ok, run.deferred, run.escalated) == (4, "2 pages are in a batch.", {later: 2})
    (desk.control / "ready").touch()
    assert desk.run(**options).deferred is None
    assert sum(text.isupper() for text in desk.texts().values()) == 2
