"""Making a mask: score the heads on locate facts, then choose how many to prune on dev facts."""

from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor
from tqdm.auto import tqdm

from ph3_eval.conflicts.facts import RATES
from ph3_eval.distributed import is_main, share
from ph3_eval.heads.layout import Model
from ph3_eval.heads.mask import DevPoint, Mask
from ph3_eval.heads.names import Method
from ph3_eval.search.dev import Dev
from ph3_eval.search.gradient import sum_gradient_scores
from ph3_eval.search.pairs import EncodedPair, check_pairs
from ph3_eval.search.path_patching import sum_effects
from ph3_eval.search.settings import Search
from ph3_eval.search.study import Study

RATES_TRIED = (1, 3, 5, 7, 9, 15)
SCORERS: dict[Method, Callable[[Model, Sequence[EncodedPair], bool], Tensor]] = {
    "ph3": sum_effects,
    "gradient": sum_gradient_scores,
}


def score_heads(model: Model, pairs: Sequence[EncodedPair], method: Method) -> Tensor:
    """Each head's mean score over `pairs`, as [layers, heads]."""
    check_pairs(model, pairs)
    sums = share(lambda part: SCORERS[method](model, part, is_main()), pairs)
    return torch.stack(sums).sum(0) / len(pairs)


def prune_heads(studies: Mapping[str, Study], search: Search) -> Mask:
    """The best mask on dev, which prunes nothing if no k beats the unmasked model."""
    (study,) = studies.values()
    locate_facts, dev = study.known("locate"), Dev([study], search.dev_prompts, search.seed)
    spare = study.relation.sample(list(locate_facts), 2 * search.pairs, search.seed)
    pairs = study.pairs(spare, locate_facts, search.target)[: search.pairs]
    scores = score_heads(study.model, pairs, search.method)
    ranking = Mask(format_version=1, heads=[], scores=scores.round(decimals=6).tolist())

    tried = (0, *RATES_TRIED) if search.k is None else (0, search.k)
    curve = {
        k: dev.rates(ranking.cut(k))
        for k in tqdm(tried, desc="Choosing k on dev", unit="k", disable=not is_main())
    }
    best = max(curve, key=lambda k: curve[k][RATES[search.target]])  # the smallest k wins a tie
    counts = {"pairs_used": len(pairs), "locate_facts": len(locate_facts)}
    hidden = {"placeholder": study.placeholder} if search.method == "ph3" else {}
    return ranking.cut(best if search.k is None else search.k).model_copy(
        update={
            "dev": [DevPoint.model_validate({"k": k} | rates) for k, rates in curve.items()],
            "recipe": counts | dev.counts | hidden,
        }
    )
