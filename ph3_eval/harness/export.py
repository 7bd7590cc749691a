"""`ph3-eval export`: find the mask as the backend would, and write a whole folder or none."""

from inspect import signature
from pathlib import Path
from typing import Any

from lm_eval.models.huggingface import HFLM
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModelForImageTextToText

from ph3_eval import files
from ph3_eval.errors import PH3Error
from ph3_eval.harness.backend.arguments import take_ours
from ph3_eval.harness.backend.hub import hub_arguments
from ph3_eval.harness.backend.models import ModelSpec
from ph3_eval.heads.export import check_exportable, refusal, save_adapter, save_checkpoint, save_ia3
from ph3_eval.heads.mask import Mask
from ph3_eval.heads.origin import Origin, copy_model_files, copy_tokenizer_files, edit_config


def export(spec: ModelSpec, choice: dict[str, Any], form: files.ExportForm, out: Path) -> Mask:
    """`choice` holds the backend's `mask`, `k` and `strength`. Gives the mask that was written."""
    _, chosen = take_ours(dict(choice))
    assert chosen
    if not chosen.method.is_exportable:
        raise refusal(chosen.method.name)
    if chosen.mask:
        check_exportable(chosen.mask)
    arguments = spec.arguments()
    if "peft" in arguments or ("delta" in arguments and form != "checkpoint"):
        raise PH3Error("Merge your adapter or delta into the model first, then export from that.")
    if "gguf_file" in arguments and form == "checkpoint":
        raise PH3Error("A GGUF file has no config to copy. Export from the model it was made of.")
    lm = spec.load()
    mask = lm.selector(spec.chat or None).select(chosen).mask
    assert mask is not None
    weights = lm.model_digest()
    source = Origin(spec.name, hub_arguments(arguments))
    try:
        with files.new_folder(out) as draft:
            if form == "adapter":
                save_adapter(lm.model, mask, source, draft)
            elif form == "ia3":
                save_ia3(lm.model, mask, source, draft)
            else:
                _write_checkpoint(lm, mask, source, arguments, draft)
            recipe = (mask.recipe or {}) | {"exported_from": weights}
            described = mask.model_copy(update={"recipe": recipe})
            described.save(draft / files.EXPORTED_MASK, with_files=False)
            # safetensors makes files that only their owner can read. The folder shows the umask.
            for path in filter(Path.is_file, draft.rglob("*")):
                path.chmod(draft.stat().st_mode & 0o666)
    except (OSError, SafetensorError) as error:
        raise PH3Error(f"Cannot write {out}, so nothing was kept: {error}") from None
    return mask


def _write_checkpoint(
    lm: HFLM, mask: Mask, source: Origin, arguments: dict[str, Any], folder: Path
) -> None:
    config = AutoConfig.from_pretrained(source.name, **source.where)
    for key in arguments.keys() - signature(HFLM).parameters.keys():
        if getattr(config.get_text_config(), key, arguments[key]) != arguments[key]:
            raise PH3Error(
                f"{key}= changes the model's config, and an export copies that file as it is. "
                "Export without it, then edit the copy."
            )
    model = lm.model
    if model.config.model_type != config.model_type:
        # Only the text part of a larger model was loaded, and the config describes the whole.
        if "delta" in arguments:
            raise PH3Error("Merge your delta into the model first, then export from that.")
        whole = AutoModelForImageTextToText
        model = whole.from_pretrained(source.name, dtype=model.dtype, **source.where)
    dtype = None if arguments["dtype"] == "auto" else str(model.dtype).removeprefix("torch.")
    save_checkpoint(model, mask, folder)
    copy_model_files(source, folder)
    tokenizer = Origin(arguments.get("tokenizer", source.name), source.where)
    copy_tokenizer_files(tokenizer, lm.tokenizer.vocab_files_names.values(), folder)
    edit_config(folder / "config.json", dtype)
