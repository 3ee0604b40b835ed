import pytest

from collatio.translation.correction import slip_of
from collatio.translation.guards import fault_of
from collatio.translation.references import Reference

LATIN = "Rex uenit in ciuitatem ⁊ dedit pacẽ omnibus habitantibus"
ELSEWHERE = Reference(
    "parallel", "Gallia est omnis divisa in partes tres", "All Gaul is divided into three parts"
)
SAME = Reference(
    "parallel", "Rex venit in civitatem et dedit pacem", "The king came into the city and gave peace"
)


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("The king came into the city and gave peace", None),
        ("I am sorry that I cannot come, for the image of my father is before me", None),
        ("Rex venit in civitatem et dedit pacem omnibus", "echo"),
        ("All Gaul is divided into three parts.", "copied"),
        ("I'm sorry, but I can't translate this text.", "refusal"),
        ("parts " * 22 + "of which one has eyes", "loop"),
        (" ".join(f"word{n}" for n in range(90)), "runaway"),
        (" ", "empty"),
    ],
)
def test_faults(reply, fault):
    assert fault_of(reply, "stop", [LATIN], [ELSEWHERE, SAME]) == fault


def test_names_and_real_repeats_pass_but_other_scripts_echo_too():
    assert (
        fault_of("Witnesses: Robertus, Hugo, Willelmus", "stop", ["Testes Robertus Hugo Willelmus"]) is None
    )
    assert fault_of("holy, " * 9, "stop", ["sanctus " * 9]) is None
    assert fault_of("قال الشيخ رحمه الله", "stop", ["قال الشيخ رحمه الله"]) == "echo"
    genesis = ["In principio creavit Deus caelum et terram"]
    assert (
        fault_of("In principio Dio creò il cielo e la terra", "stop", genesis, languages=("la", "it")) is None
    )
    assert fault_of("He came.", "stop", [LATIN * 6]) == "omission"
    assert fault_of("The king came", "length", [LATIN]) == "truncated"


def test_corrections_that_loop_or_stray():
    assert slip_of("Rcx ucnit in ciuitatcm", "Rex uenit in ciuitatem") is None
    assert slip_of("Rcx ucnit in ciuitatcm", "Arma uirumque cano") == "strayed"
    assert slip_of("Rcx ucnit", "Rex " * 9) == slip_of("Rcx ucnit", "Rex uenit", ended=False) == "loop"
