"""Models run by Transformers in this process, by hub name or folder. No model's own code is ever run."""

import io
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from collatio.errors import EngineError, UsageError
from collatio.llm.request import Incoming, Request

LACK = "needs PyTorch and Transformers: in Collatio's folder, run pip install '.[local]'"


def is_installed() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


class InProcess:
    remote = False
    provider: str | None = None
    slots = (1, 1)

    def __init__(self, model: str) -> None:
        if not is_installed():
            raise UsageError(f"{model} {LACK}")
        self._name = model

    def check(self) -> None:
        try:
            _ = self._loaded
        except Exception as error:  # the hub, the file formats and each model have their own
            raise UsageError(
                f"{self._name}: cannot be loaded ({' '.join(str(error).split())[:400]})"
            ) from error

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        device = torch.accelerator.current_accelerator(check_available=True)
        model = transformers.AutoModelForImageTextToText.from_pretrained(
            self._name, trust_remote_code=False, dtype="auto" if device else torch.float32
        )
        loader = transformers.TrOCRProcessor if _reads_lines(model) else transformers.AutoProcessor
        return loader.from_pretrained(self._name, trust_remote_code=False), model.to(device or "cpu").eval()

    def send(self, request: Request, incoming: Incoming) -> None:
        from PIL import Image

        processor, model = self._loaded
        image = Image.open(io.BytesIO(request.image)).convert("RGB") if request.image else None
        if _reads_lines(model):
            inputs, given = processor(images=image, return_tensors="pt"), 1
            room = min(request.max_tokens, getattr(model.config.decoder, "max_position_embeddings", 512) - 2)
        else:
            messages = request.messages({"type": "image", "image": image})
            inputs = processor.apply_chat_template(
                messages, add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
            )
            given, room = inputs["input_ids"].shape[1], request.max_tokens

        def look(tokens: Any, *_: object, **__: object) -> bool:
            incoming.usage = given, tokens.shape[1] - given
            incoming.text = ""  # a token may complete the character before it
            incoming.add(processor.decode(tokens[0, given:], skip_special_tokens=True))
            return False

        options = {"do_sample": True, **request.sampling()} if request.temperature else {"do_sample": False}
        options |= {
            "num_beams": 1,
            "no_repeat_ngram_size": 4 if request.against_repeats else 0,
            "use_cache": True,
        }
        try:
            tokens = model.generate(
                **inputs.to(model.device, model.dtype),
                max_new_tokens=room,
                stopping_criteria=[look],
                **options | request.extra,
            )
        except RuntimeError as error:  # as when memory runs out
            raise EngineError(f"{self._name} failed ({error})") from error
        ended = tokens.shape[1] - given < room
        incoming.end(*(("stop", "end token") if ended else ("length", "max_new_tokens")))


def _reads_lines(model: Any) -> bool:
    return bool(model.config.model_type == "vision-encoder-decoder")
