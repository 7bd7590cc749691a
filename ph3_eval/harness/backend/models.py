"""Loading a model for our own commands, with short messages for what goes wrong."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from lm_eval.models.huggingface import HFLM
from lm_eval.utils import simple_parse_args_string
from transformers import AutoConfig, AutoTokenizer
from transformers.models.auto.modeling_auto import (
    MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    MODEL_FOR_MASKED_LM_MAPPING_NAMES,
)

from ph3_eval.devices import cpu_has_bfloat16, default_device
from ph3_eval.errors import PH3Error, UnsupportedModelError, unknown_name
from ph3_eval.harness.backend.arguments import METHOD_ARGUMENTS
from ph3_eval.harness.backend.hub import hub_arguments
from ph3_eval.harness.backend.lm import PH3LM
from ph3_eval.harness.backend.wrappers import is_wrapper
from ph3_eval.heads.foreign import is_modified
from ph3_eval.heads.layout import Model, python_module
from ph3_eval.logs import filtered


@dataclass(frozen=True)
class ModelSpec:
    name: str
    model_args: str = ""
    """More arguments for the backend, as lm-eval takes them."""
    dtype: str | None = None
    device: str | None = None
    chat: bool = False
    system: str | None = None
    """The system prompt."""
    loaded: Model = None
    """A model that is in memory already. `name` is then only what results call it."""
    tokenizer: Any = None

    def given(self) -> dict[str, Any]:
        return dict(simple_parse_args_string(self.model_args))

    def arguments(self) -> dict[str, Any]:
        given = self.given()
        for key in given.keys() & {"pretrained", *METHOD_ARGUMENTS}:
            raise PH3Error(f"{key}= does not belong in --model-args here; see --help.")
        if self.loaded is not None:
            if self.dtype or self.device:
                raise PH3Error("A loaded model keeps its dtype and device. Convert it yourself.")
            return {"pretrained": self.name} | given
        given |= {key: v for key, v in (("dtype", self.dtype), ("device", self.device)) if v}
        arguments = {"pretrained": self.name} | given
        if "dtype" not in given:
            on_cpu = given.get("device", default_device()) == "cpu"
            arguments["dtype"] = self._cpu_dtype if on_cpu else "auto"
        return arguments

    @cached_property
    def _cpu_dtype(self) -> str:
        """The checkpoint's own bfloat16 where that is native. Other half precision is emulated."""
        if not cpu_has_bfloat16():
            return "float32"
        config = _config(self.name, hub_arguments(self.given()))
        own = config.dtype or config.get_text_config().dtype
        return "bfloat16" if own == torch.bfloat16 else "float32"

    def check(self) -> None:
        if self.loaded is None:
            check_model(self.arguments(), chat=self.chat)
        elif not hasattr(python_module(self.loaded), "generate"):
            raise PH3Error("The model must be a name, a folder or a transformers language model.")
        elif is_modified(self.loaded):
            raise PH3Error(
                "The model has hooks, a mask or wrapped layers, so it cannot answer unsteered. "
                "Take them off, and give them as a method: Method(NAME, hooks=...)."
            )
        elif self.tokenizer is None and not self.loaded.name_or_path:
            raise PH3Error("This model has no name to find its tokenizer by. Give tokenizer= too.")
        elif self.chat and self.tokenizer is not None and not self.tokenizer.chat_template:
            raise PH3Error("The tokenizer has no chat template to apply.")

    def load(self, **more: Any) -> PH3LM:
        self.check()
        arguments = more | self.arguments()
        if self.loaded is not None:
            arguments["pretrained"] = python_module(self.loaded)
        if self.tokenizer is not None:  # a copy, since lm-eval gives it a pad token
            arguments["tokenizer"] = copy.deepcopy(self.tokenizer)
        # lm-eval warns that a loaded model ignores other arguments, even if there are none.
        loggers = () if self.model_args else [HFLM.__module__]
        with filtered(loggers, lambda record: "`pretrained`" not in record.getMessage()):
            lm = PH3LM(**arguments)
        lm.is_fresh = self.loaded is None and self.tokenizer is None
        return lm


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise PH3Error(
            f"Cannot load the model {name!r}. Give a Hugging Face name or a model folder. ({cause})"
        ) from None


def _config(name: str, where: dict[str, Any]) -> Any:
    with _loading(name):
        return AutoConfig.from_pretrained(name, **where)


def check_model(arguments: dict[str, Any], causal: bool = True, chat: bool = False) -> None:
    """Refuse a model that is missing or is not a causal decoder, from its config alone."""
    name = str(arguments.get("pretrained", ""))
    if not name:
        raise PH3Error("No model is named. Add pretrained=MODEL to --model_args.")
    dtype = arguments.get("dtype", "auto")
    if dtype != "auto" and not isinstance(getattr(torch, str(dtype), None), torch.dtype):
        raise unknown_name("dtype", dtype, ("auto", "float32", "bfloat16", "float16"))
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    devices = ["cpu", *([accelerator.type] if accelerator else [])]
    if (device := str(arguments.get("device", "cpu"))).partition(":")[0] not in devices:
        raise unknown_name("available device", device, devices)
    if arguments.get("parallelize") and not accelerator:
        raise PH3Error("parallelize=True spreads a model over GPUs, and none is available.")
    where = hub_arguments(arguments)
    config = _config(name, where)
    if chat:
        with _loading(name):
            tokenizer = AutoTokenizer.from_pretrained(arguments.get("tokenizer", name), **where)
        if not tokenizer.chat_template:
            raise PH3Error(f"{name} has no chat template. Drop the flag that applies one.")
    kind = config.model_type
    is_causal = kind in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES or hasattr(config, "auto_map")
    is_encoder = kind in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not getattr(config, "is_decoder", 0)
    if causal and (
        config.is_encoder_decoder or is_encoder or not (is_causal or is_wrapper(config))
    ):
        raise UnsupportedModelError(
            f"{name} is a {kind} model, not a causal decoder. Use one such as GPT-2 or Llama."
        )
