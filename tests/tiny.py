"""Tiny random models and a tokenizer, made without any download."""

from functools import cache

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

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


def build(model_type, seed=0, noise=0.2, **settings):
    settings = _COMMON | settings
    if model_type == "gemma3":
        vision = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
        vision |= {"intermediate_size": 16, "image_size": 28, "patch_size": 14}
        settings = {"text_config": settings, "vision_config": vision, "mm_tokens_per_image": 4}
    torch.manual_seed(seed)
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(model_type, **settings))
    # The default weights are so small that every head's effect would be within the tolerance.
    with torch.no_grad():
        for weight in model.parameters():
            weight.add_(torch.randn_like(weight) * noise)
    return model.eval()


def model(family, seed=0, **settings):
    model_type, own = FAMILIES[family]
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
