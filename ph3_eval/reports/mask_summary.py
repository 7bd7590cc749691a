"""What `ph3-eval mask` says about the mask that it made."""

from tabulate import tabulate

from ph3_eval.conflicts.facts import RATES
from ph3_eval.heads.mask import Mask


def summarise(mask: Mask) -> str:
    assert mask.dev and mask.target and mask.recipe, "only a generated mask has a summary"
    rows = [[f"{p.k:g}", 100 * p.rm, 100 * p.rc, 100 * p.ro] for p in mask.dev]
    table = tabulate(rows, ["k (%)", "RM", "RC", "RO"], "pipe", floatfmt=("g", ".1f", ".1f", ".1f"))
    rate = RATES[mask.target]
    by_k = {point.k: 100 * getattr(point, rate) for point in mask.dev}
    base, chosen = by_k[0], by_k[mask.k or 0]
    if not mask.heads and mask.recipe["k"] is None:
        verdict = (
            f"No k beats the unmasked model on dev ({rate.upper()} {base:.1f}), so this mask "
            "prunes nothing. It keeps the ranking, which k= can cut at any rate."
        )
    else:
        verdict = (
            f"k = {mask.k:g} prunes {len(mask.heads)} of the heads and takes {rate.upper()} on dev "
            f"from {base:.1f} to {chosen:.1f}."
        ) + " That is worse than no mask; it is stored because you gave --k." * (chosen < base)
    counts = "On {dev_prompts_used} dev prompts from {dev_facts} known facts:".format(**mask.recipe)
    return f"{counts}\n\n{table}\n\n{verdict}"
