import pytest

from collatio.engines import Options, make_engine
from collatio.sources import find


@pytest.fixture(scope="session")
def scan(example):
    return find([example], cache=example.parent).scans[0]


@pytest.fixture(scope="session")
def witness(scan):
    """The real reader's reading of the example page, with its frames."""
    return make_engine("builtin", Options()).read(scan).model_copy(update={"engine": "builtin", "key": "w"})
