import pytest

from tests import tiny
from tests.toy import TRUTH
from tests.toy_models import stored


@pytest.mark.parametrize("name", ["toy", "steerable"])
def test_the_stored_weights_suit_the_tokenizer_and_the_facts(name):
    model, tokenizer = stored(name), tiny.tokenizer()
    for subject, answer in list(TRUTH.items())[:-1]:
        inputs = tokenizer(f"Q: What is the capital of {subject}? A:", return_tensors="pt")
        said = tokenizer.decode(model.generate(**inputs, max_new_tokens=6)[0])
        assert f"A: {answer}." in said, "run python -m tests.toy_models"
