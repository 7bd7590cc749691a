"""Making a mask by any method."""

from collections.abc import Callable, Mapping

from ph3_eval.heads.identity import identify
from ph3_eval.heads.mask import Mask
from ph3_eval.heads.names import Method
from ph3_eval.search.gates import learn_gates
from ph3_eval.search.juice import find_juice
from ph3_eval.search.pairs import check_adapters
from ph3_eval.search.pruning import prune_heads
from ph3_eval.search.settings import Search
from ph3_eval.search.study import Study

MAKERS: dict[Method, Callable[[Mapping[str, Study], Search], Mask]] = {
    "ph3": prune_heads,
    "gradient": prune_heads,
    "gates": learn_gates,
    "juice": find_juice,
}


def make_mask(studies: Mapping[str, Study], search: Search) -> Mask:
    """`studies` pair one model with each task, by the task's name."""
    model = next(iter(studies.values())).model
    check_adapters(model)
    identity = identify(model)
    mask = MAKERS[search.method](studies, search)
    about = {"method": search.method, "target": search.target, "model": identity}
    return mask.model_copy(update=about | {"recipe": search.record() | (mask.recipe or {})})
