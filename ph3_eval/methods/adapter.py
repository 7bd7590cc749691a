"""A PEFT adapter's folder, as a method."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ph3_eval.decoding.steering import Steering
from ph3_eval.errors import PH3Error
from ph3_eval.files import ADAPTER_CONFIG, ADAPTER_WEIGHTS, EXPORTED_MASK
from ph3_eval.hashing import folder_digest
from ph3_eval.heads.mask import load_mask, owner_of
from ph3_eval.methods.base import Method

if TYPE_CHECKING:
    from ph3_eval.heads.layout import Model


def is_adapter(folder: Path) -> bool:
    return (folder / ADAPTER_CONFIG).is_file()


class Adapter(Method):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        exported = folder / EXPORTED_MASK
        self.made_from = load_mask(exported) if exported.is_file() else owner_of(folder)
        target = self.made_from.target if self.made_from else None
        super().__init__("adapter", label="Adapter", target=target, version=folder_digest(folder))

    def notes(self, options: Any) -> list[str]:
        # Trainers give every run's folder one name, such as final or checkpoint-500.
        return ["/".join(self._folder.parts[-2:]) or self._folder.resolve().name]

    def steer(self, model: Model, *_: Any) -> Steering:
        from ph3_eval.decoding.check import packable
        from ph3_eval.decoding.kernels import fast_inference
        from ph3_eval.heads.hooks import replace_forward

        adapted = self._loaded(model)

        @contextmanager
        def hooks() -> Iterator[None]:
            with fast_inference(adapted), replace_forward({model: adapted.forward}):
                yield

        return Steering(hooks=hooks, packable=packable(adapted), keeps_weights=True)

    def _loaded(self, model: Model) -> Model:
        """A second model with the adapter in it. It shares the weights, and changes none."""
        from peft import PeftConfig, PeftModel, get_peft_model_state_dict, load_peft_weights
        from safetensors import SafetensorError
        from torch.nn import Parameter

        if getattr(model, "peft_config", None):
            raise PH3Error(f"The model has an adapter already. Merge it, then add {self._folder}.")
        if not any(self._folder.glob("adapter_model.*")):
            raise PH3Error(f"The adapter {self._folder} has no {ADAPTER_WEIGHTS}.")
        shared = {
            id(w): Parameter(w.data, False) for w in model.parameters() if type(w) is Parameter
        }
        others = {id(w): w for w in chain(model.parameters(), model.buffers())}
        try:
            config = PeftConfig.from_pretrained(self._folder)
            if config.is_prompt_learning or getattr(config, "alora_invocation_tokens", None):
                raise ValueError("it changes the prompt; evaluate it with --model-args peft=")
            # PiSSA and its like derive their start from real tensors.
            is_plain = getattr(config, "init_lora_weights", True) in (True, False, "gaussian")
            with warnings.catch_warnings():
                warnings.filterwarnings("error", ".*missing adapter keys")
                # A low-memory load assigns each tensor, so it never writes into a shared one.
                twin = copy.deepcopy(model, others | shared)
                loaded = PeftModel.from_pretrained(twin, self._folder, low_cpu_mem_usage=is_plain)
            # PEFT passes over a tensor that the model has no place for.
            held = get_peft_model_state_dict(loaded, save_embedding_layers=True)
            if spare := load_peft_weights(str(self._folder), device="cpu").keys() - held.keys():
                raise ValueError(f"the model has no {min(spare)}")
        except SafetensorError as error:
            raise PH3Error(f"{self._folder / ADAPTER_WEIGHTS} is damaged: {error}.") from None
        except (OSError, ValueError, RuntimeError, TypeError, KeyError, UserWarning) as error:
            cause = " ".join(str(error).split())[:300]
            raise PH3Error(
                f"Cannot put the adapter {self._folder} on this model: {cause}"
            ) from None
        return loaded.get_base_model()
