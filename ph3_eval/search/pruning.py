"""Making a mask: score the heads on locate facts, then choose how many to prune on dev facts."""

from collections.abc import Callable, Sequence
from dataclasses import asdict

import torch
from torch import Tensor
from tqdm.auto import tqdm

from ph3_eval.conflicts.facts import RATES
from ph3_eval.distributed import is_main, share
from ph3_eval.heads.identity import identify
from ph3_eval.heads.layout import Model
from ph3_eval.heads.mask import DevPoint, Mask
from ph3_eval.heads.names import Method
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


def make_mask(study: Study, search: Search) -> Mask:
    """The best mask on dev, which prunes nothing if no k beats the unmasked model."""
    study.relation.check_splits("locate", "dev")
    identity = identify(study.model)
    locate_facts, dev_facts = study.known("locate"), list(study.known("dev"))
    spare = study.relation.sample(list(locate_facts), 2 * search.pairs, search.seed)
    pairs = study.pairs(spare, locate_facts, search.target)[: search.pairs]
    dev = study.relation.sample(dev_facts, search.dev_prompts, search.seed)
    scores = score_heads(study.model, pairs, search.method)
    ranking = Mask(
        format_version=1,
        method=search.method,
        target=search.target,
        heads=[],
        scores=scores.round(decimals=6).tolist(),
        model=identity,
    )

    tried = (0, *RATES_TRIED) if search.k is None else (0, search.k)
    curve = {
        k: study.rates(dev, ranking.cut(k))
        for k in tqdm(tried, desc="Choosing k on dev", unit="k", disable=not is_main())
    }
    best = max(curve, key=lambda k: curve[k][RATES[search.target]])  # the smallest k wins a tie
    counts = {
        "pairs_used": len(pairs),
        "dev_prompts_used": len(dev),
        "locate_facts": len(locate_facts),
        "dev_facts": len(dev_facts),
    }
    return ranking.cut(best if search.k is None else search.k).model_copy(
        update={
            "dev": [DevPoint(k=k, **rates) for k, rates in curve.items()],
            "recipe": asdict(search) | counts,
        }
    )
