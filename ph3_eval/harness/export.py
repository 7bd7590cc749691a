"""`ph3-eval export`: find the mask as the backend would, and write a whole folder or none."""

from pathlib import Path
from typing import Any, Literal

from transformers import AutoTokenizer

from ph3_eval import files
from ph3_eval.errors import PH3Error
from ph3_eval.harness.hub import hub_arguments
from ph3_eval.harness.loading import ModelSpec
from ph3_eval.harness.steering import Options
from ph3_eval.heads.export import check_exportable, save_adapter, save_checkpoint
from ph3_eval.heads.mask import Mask
from ph3_eval.heads.names import name_or_mask

Form = Literal["adapter", "checkpoint"]


def export(spec: ModelSpec, choice: dict[str, Any], form: Form, out: Path) -> Mask:
    """`choice` holds the backend's `mask`, `k` and `strength`. Gives the mask that was written."""
    Options.parse(choice)
    if isinstance(given := name_or_mask(choice["mask"]), Mask):
        check_exportable(given)
    arguments = spec.arguments()
    if "peft" in arguments or ("delta" in arguments and form == "adapter"):
        raise PH3Error("Merge your adapter or delta into the model first, then export from that.")
    lm = spec.load(**choice)
    mask = lm.steering.mask
    assert mask is not None
    with files.new_folder(out) as draft:
        if form == "adapter":
            save_adapter(lm.model, mask, draft)
        else:
            save_checkpoint(lm.model, mask, draft)
            # Afresh, since lm-eval gives the loaded one a pad token.
            name = arguments.get("tokenizer", spec.name)
            AutoTokenizer.from_pretrained(name, **hub_arguments(arguments)).save_pretrained(draft)
        mask.save(draft / files.EXPORTED_MASK)
    return mask
