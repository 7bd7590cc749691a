"""The model card of an exported adapter."""

import yaml

from ph3_eval.files import EXPORTED_MASK
from ph3_eval.heads.mask import Mask
from ph3_eval.heads.origin import Origin

_CARD = """\
---
{metadata}---

# An attention-head mask for {base}

This PEFT IA3 adapter scales the outputs of {count} of the attention heads of `{base}`.
{purpose}It was exported by `ph3-eval`, and runs without it. `{file}` lists each head's scale.

The scales suit only the weights and the form of prompt that the mask was made for. They can
change the model's other abilities, so check the tasks that you care about.

## Loading it

```python
from peft import PeftModel
from transformers import AutoModelForCausalLM

base = AutoModelForCausalLM.from_pretrained({arguments})
model = PeftModel.from_pretrained(base, "path/to/this/adapter")
```
"""


def adapter_card(mask: Mask, source: Origin) -> str:
    metadata = {"library_name": "peft", "tags": ["ia3", "ph3-eval"]}
    if not source.is_local:  # the hub rejects a card whose base is a path
        metadata["base_model"] = source.name
    # Named one by one, since the other arguments may hold a token.
    options = {"revision": source.revision, "subfolder": source.subfolder}
    given = options | {"trust_remote_code": bool(source.where["trust_remote_code"])}
    arguments = [repr(source.name), *(f"{key}={value!r}" for key, value in given.items() if value)]
    purpose = f"Where the model's memory and its context disagree, it favours the {mask.target}.\n"
    return _CARD.format(
        metadata=yaml.safe_dump(metadata),
        base=source.name,
        count=len(mask.heads),
        purpose=purpose if mask.target and mask.heads and mask.dev else "",
        file=EXPORTED_MASK,
        arguments=", ".join(arguments),
    )
