"""A fault of CUDA's memory-efficient attention, acted out on the CPU, changes no result."""

import pytest
import torch
from lm_eval.api.instance import Instance

from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.packing import pack
from ph3_eval.harness.backend import PH3LM
from tests import tiny


@pytest.fixture
def faulty_kernel(monkeypatch):
    """With keys that all heads share, a query that is alone in its block reads the mask's row 0."""
    own = torch.nn.functional.scaled_dot_product_attention

    def kernel(query, key, value, attn_mask=None, **settings):
        if attn_mask is not None and not key.stride(1) and query.shape[2] % 32 == 1:
            attn_mask = torch.cat([attn_mask[:, :, :-1], attn_mask[:, :, :1]], dim=2)
        return own(query, key, value, attn_mask, **settings)

    return lambda: monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", kernel)


@pytest.mark.parametrize("family", ["llama", "gemma3", "gemma4"])
@pytest.mark.parametrize("lengths", [(20, 13), (30, 35), (20, 12), (33,)])
def test_a_pack_gets_its_own_logits_with_one_key_head(faulty_kernel, family, lengths):
    model = tiny.model(family, num_key_value_heads=1)
    prompts = [list(range(n, 2 * n)) for n in lengths]
    expected = torch.stack([model(torch.tensor([prompt])).logits[0, -1] for prompt in prompts])
    (packed,) = pack(prompts, 320)
    faulty_kernel()
    with fast_inference(model):
        torch.testing.assert_close(packed.run(model), expected, atol=1e-4, rtol=0)
    is_masked = len(prompts) > 1 or family != "llama"  # the others have a sliding window
    is_wrong = not torch.allclose(packed.run(model), expected, atol=1e-2)
    assert is_wrong == (is_masked and sum(lengths) % 32 == 1)


def test_hfs_own_code_is_guarded_in_our_backend(faulty_kernel):
    model, tokenizer = tiny.model("gemma3", num_key_value_heads=1), tiny.tokenizer()
    lm, text = PH3LM(model, tokenizer=tokenizer, fast=False), " Paris" * 33
    assert len(tokenizer.encode(text)) == 33
    requests = [Instance("loglikelihood", {}, (text, " Rome"), 0)]
    ((expected, _),) = lm.loglikelihood(requests)
    faulty_kernel()
    assert lm.loglikelihood(requests)[0][0] == pytest.approx(expected, abs=1e-4)
