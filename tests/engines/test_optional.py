"""kraken and PaddleOCR, against stand-ins for their packages that have the makers' signatures."""

import sys
from importlib.util import find_spec

import pytest

from collatio.engines import Options, make_engine
from collatio.errors import UsageError
from collatio.sources import find

PACKAGES = {
    "kraken/__init__.py": "",
    "kraken/configs.py": "RecognitionInferenceConfig = SegmentationInferenceConfig = dict",
    "kraken/containers.py": "BBoxLine = Segmentation = None",
    "kraken/tasks.py": """
from types import SimpleNamespace as Record
class SegmentationTaskModel:
    load_model = classmethod(lambda cls, path=None: cls())
    def predict(self, im, config):
        return config["text_direction"]
class RecognitionTaskModel(SegmentationTaskModel):
    def predict(self, im, segmentation, config):
        yield Record(prediction=segmentation, confidences=[0.5, 1], boundary=[(1, 2), im.size], baseline=[])
        yield Record(prediction="", confidences=[])
""",
    "paddleocr-3.dist-info/METADATA": "Name: paddleocr\nVersion: 3",
    "paddleocr.py": """
class PaddleOCR:
    def __init__(self, lang, use_doc_orientation_classify, use_doc_unwarping):
        self.lang = lang
    def predict(self, input):
        return [{"rec_texts": [self.lang], "rec_scores": [0.75], "rec_polys": [[(1, 2), input.shape[1::-1]]]}]
""",
}


@pytest.fixture
def packages(tmp_path, monkeypatch):
    for name, code in PACKAGES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in [name for name in sys.modules if name.startswith(("kraken", "paddleocr"))]:
        del sys.modules[name]


@pytest.mark.parametrize(("engine", "text"), [("kraken:{}", "horizontal-rl"), ("paddleocr", "ar")])
def test_lines_come_with_their_places(packages, tmp_path, example, engine, text):
    scan = find([example], cache=tmp_path).scans[0]
    (line,) = make_engine(engine.format(example), Options(("ara",))).read(scan).lines
    assert (line.text, line.confidence, line.polygon) == (text, 0.75, [(1, 2), (1100, 900)])


@pytest.mark.parametrize("package", ["kraken", "paddleocr"])
def test_missing_package_is_named(package):
    if find_spec(package):
        pytest.skip(f"{package} is installed")
    with pytest.raises(UsageError, match=f"pip install '{package}"):
        make_engine(package, Options())
