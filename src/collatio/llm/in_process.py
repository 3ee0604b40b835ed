"""Models run by Transformers in this process, by hub name or folder. No model's own code is ever run."""

import io
from functools import cached_property
from typing import Any

from collatio.errors import EngineError
from collatio.llm import hub
from collatio.llm.request import Blind, Incoming, Request


class InProcess:
    remote = False
    provider: str | None = None
    slots = (1, 1)

    def __init__(self, model: str) -> None:
        hub.require(model)
        self._name = model

    def check(self) -> None:
        _ = self._loaded

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        with hub.loading(self._name) as (transformers, place):
            config = transformers.AutoConfig.from_pretrained(place, trust_remote_code=False)
            if type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
                model = hub.model(transformers.AutoModelForImageTextToText, place)
                loader = transformers.TrOCRProcessor if _reads_lines(model) else transformers.AutoProcessor
            else:
                model = hub.model(transformers.AutoModelForCausalLM, place)
                loader = transformers.AutoTokenizer
            processor = loader.from_pretrained(place, trust_remote_code=False)
            if not (_reads_lines(model) or _sees(processor) or processor.chat_template):
                raise ValueError("it has no chat template, so it takes no instructions")
            return processor, model

    def send(self, request: Request, incoming: Incoming) -> None:
        from PIL import Image

        processor, model = self._loaded
        if request.image and not _sees(processor):
            raise Blind(f"{self._name} takes no images")
        image = Image.open(io.BytesIO(request.image)).convert("RGB") if request.image else None
        if _reads_lines(model):
            inputs, given = processor(images=image, return_tensors="pt"), 1
            room = min(request.max_tokens, getattr(model.config.decoder, "max_position_embeddings", 512) - 2)
        else:
            messages = request.messages({"type": "image", "image": image})
            if not _sees(processor):  # the templates of such models take no parts
                messages[-1]["content"] = request.prompt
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
                **(inputs.to(model.device, model.dtype) if _sees(processor) else inputs.to(model.device)),
                max_new_tokens=room,
                stopping_criteria=[look],
                **options | request.extra,
            )
        except RuntimeError as error:  # as when memory runs out
            raise EngineError(f"{self._name} failed ({error})") from error
        ended = tokens.shape[1] - given < room
        incoming.end(*(("stop", "end token") if ended else ("length", "max_new_tokens")))


def _sees(processor: Any) -> bool:
    return hasattr(processor, "image_processor")


def _reads_lines(model: Any) -> bool:
    return bool(model.config.model_type == "vision-encoder-decoder")
