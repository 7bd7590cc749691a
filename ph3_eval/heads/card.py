"""The model card of an exported adapter."""

import yaml

from ph3_eval.files import EXPORTED_MASK
from ph3_eval.heads.mask import Mask
from ph3_eval.heads.origin import Origin

_CARD = """\
---
{metadata}---

# {title} for {base}

This PEFT {kind} adapter {effect} of `{base}`.
{purpose}It was exported by `ph3-eval`, and runs without it. `{file}` says how it was made.

It suits only the weights and the form of prompt that the mask was made for. It can
change the model's other abilities, so check the tasks that you care about. {rows}

## Loading it

```python
from peft import PeftModel
from transformers import AutoModelForCausalLM

base = AutoModelForCausalLM.from_pretrained({arguments})
model = PeftModel.from_pretrained(base, "path/to/this/adapter")
```
"""
_ROWS = {
    "LoRA": "PEFT's `adapter_names` switches it for each row of a batch.",
    "IA3": "PEFT applies it to every row of a batch, whatever `adapter_names` says.",
}


def adapter_card(mask: Mask, source: Origin, kind: str) -> str:
    title = "An attention-head mask"
    effect = f"scales the outputs of {len(mask.heads)} of the attention heads"
    if mask.has_adapter:
        title, effect = "A steering adapter", "updates the attention outputs"
    metadata = {"library_name": "peft", "tags": [kind.lower(), "ph3-eval"]}
    if not source.is_local:  # the hub rejects a card whose base is a path
        metadata["base_model"] = source.name
    # Named one by one, since the other arguments may hold a token.
    options = {"revision": source.revision, "subfolder": source.subfolder}
    given = options | {"trust_remote_code": bool(source.where["trust_remote_code"])}
    arguments = [repr(source.name), *(f"{key}={value!r}" for key, value in given.items() if value)]
    purpose = f"Where the model's memory and its context disagree, it favours the {mask.target}.\n"
    if (mask.recipe or {}).get("true_only"):
        purpose = "It is a control, trained on true passages alone.\n"
    return _CARD.format(
        metadata=yaml.safe_dump(metadata),
        base=source.name,
        title=title,
        kind=kind,
        rows=_ROWS[kind],
        effect=effect,
        purpose=purpose if mask.target and not mask.is_empty and mask.dev else "",
        file=EXPORTED_MASK,
        arguments=", ".join(arguments),
    )
