"""Tiny random models and a tokenizer, made without any download."""

import copy
from functools import cache

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    PreTrainedTokenizerFast,
)

from ph3_eval.files import TASKS

VOCAB = 1500
CHAT = (
    "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>\n{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)
_COMMON = {
    "vocab_size": VOCAB,
    "hidden_size": 32,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "max_position_embeddings": 512,
    "bos_token_id": 0,
    "eos_token_id": 1,
    "pad_token_id": 2,
}
_WIDE = {"intermediate_size": 64}
_GROUPED = _WIDE | {"num_key_value_heads": 2}
_MIXED = {
    "sliding_window": 6,
    "layer_types": ["sliding_attention", "full_attention", "sliding_attention"],
}
_GEMMA = _GROUPED | _MIXED | {"head_dim": 16, "query_pre_attn_scalar": 16}
FAMILIES = {
    "gpt2": ("gpt2", {}),
    "gptj": ("gptj", {"rotary_dim": 4}),
    "opt": ("opt", {"ffn_dim": 64, "word_embed_proj_dim": 32}),
    "opt-post-norm": (
        "opt",
        {"ffn_dim": 64, "word_embed_proj_dim": 16, "do_layer_norm_before": False},
    ),
    "pythia": ("gpt_neox", _WIDE),
    "llama": ("llama", _GROUPED),
    "mistral": ("mistral", _GROUPED | {"sliding_window": 6}),
    "qwen2": ("qwen2", _GROUPED | _MIXED | {"use_sliding_window": True}),
    "qwen3": ("qwen3", _GROUPED | _MIXED | {"use_sliding_window": True, "head_dim": 16}),
    "gemma2": ("gemma2", _GEMMA | {"final_logit_softcapping": 3.0, "attn_logit_softcapping": 2.0}),
    "gemma3": ("gemma3_text", _GEMMA),
    "gemma3-vision": ("gemma3", _GEMMA),
    "phi": ("phi", _WIDE),
    "phi3": ("phi3", _GROUPED | {"sliding_window": 6}),
    "olmo2": ("olmo2", _GROUPED),
}
_EXPERTS = _GROUPED | {"num_experts_per_tok": 2}
_GEMMA4 = _GROUPED | {
    "num_hidden_layers": 4,
    "layer_types": ["sliding_attention", "full_attention"] * 2,
    "sliding_window": 6,
    "head_dim": 8,
    "global_head_dim": 16,
    "num_kv_shared_layers": 2,
    "hidden_size_per_layer_input": 8,
    "vocab_size_per_layer_input": VOCAB,
}
_SCALED_BY_PLACE = {
    "rope_type": "yarn",
    "rope_theta": 1e4,
    "factor": 64.0,
    "original_max_position_embeddings": 8,
    "llama_4_scaling_beta": 0.5,
}
# These are only in tests/test_families.py, which keeps the other tests few.
NEWER = {
    "smollm3": ("smollm3", _GROUPED | {"no_rope_layer_interval": 2}),
    "granite": ("granite", _GROUPED | {"logits_scaling": 2.0, "residual_multiplier": 0.5}),
    "ministral": ("ministral", _GROUPED | _MIXED | {"head_dim": 8}),
    "mistral3": ("mistral3", _GROUPED | {"head_dim": 8, "rope_parameters": _SCALED_BY_PLACE}),
    "olmo3": ("olmo3", _GROUPED | _MIXED),
    "olmoe": ("olmoe", _EXPERTS | {"num_experts": 4}),
    "mixtral": ("mixtral", _EXPERTS | {"num_local_experts": 4, "sliding_window": 6}),
    "qwen3-moe": ("qwen3_moe", _EXPERTS | {"num_experts": 4, "moe_intermediate_size": 16}),
    "gpt-oss": ("gpt_oss", _EXPERTS | _MIXED | {"num_local_experts": 4, "head_dim": 8}),
    "gemma4": ("gemma4_text", _GEMMA4),
}
_LINEAR = {
    "layer_types": ["linear_attention", "full_attention", "linear_attention"],
    "head_dim": 16,
    **dict.fromkeys(("linear_key_head_dim", "linear_value_head_dim"), 8),
    **dict.fromkeys(("linear_num_key_heads", "linear_num_value_heads"), 2),
}
HYBRIDS = {  # with heads in layer 1 alone
    "qwen3.5": ("qwen3_5_text", _GROUPED | _LINEAR),
    "lfm2": ("lfm2", _GROUPED | {"layer_types": ["conv", "full_attention", "conv"]}),
}


def build(model_type, seed=0, noise=0.2, **settings):
    settings = _COMMON | settings
    vision = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
    vision |= {"intermediate_size": 16, "image_size": 28, "patch_size": 14}
    kind = AutoModelForCausalLM
    if model_type == "gemma3":
        settings = {"text_config": settings, "vision_config": vision, "mm_tokens_per_image": 4}
    if model_type == "mistral3":
        text, kind = settings | {"model_type": "ministral3"}, AutoModelForImageTextToText
        settings = {"text_config": text, "vision_config": vision}
    torch.manual_seed(seed)
    model = kind.from_config(AutoConfig.for_model(model_type, **copy.deepcopy(settings)))
    # The default weights are so small that every head's effect would be within the tolerance.
    with torch.no_grad():
        for weight in model.parameters():
            weight.add_(torch.randn_like(weight) * noise)
    return model.eval()


def model(family, seed=0, **settings):
    model_type, own = (FAMILIES | NEWER | HYBRIDS)[family]
    return build(model_type, seed, **own | settings)


@cache
def _trained():
    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    bpe.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=VOCAB,
        special_tokens=["<s>", "</s>", "<pad>", "<unk>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    names = (TASKS / "facts" / "capitals.csv").read_text(encoding="utf-8")
    prompt = "The capital of it is Paris. Q: What is the capital of Rome? A:"
    bpe.train_from_iterator([names.replace(",", " ").replace("|", " "), *[prompt] * 50], trainer)
    return bpe.to_str()


def tokenizer():
    return PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(_trained()),
        bos_token="<s>",
        eos_token="</s>",
        pad_token="<pad>",
        unk_token="<unk>",
        chat_template=CHAT,
    )


def save(model, folder):
    model.save_pretrained(folder)
    tokenizer().save_pretrained(folder)
    return str(folder)
