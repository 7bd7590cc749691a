"""What `ph3-eval mask` says about the mask that it made."""

from typing import Any

from tabulate import tabulate

from ph3_eval.conflicts.facts import goal
from ph3_eval.heads.mask import Mask
from ph3_eval.reports.metrics import METRICS


def dev_rates(chooses_source: bool) -> tuple[str, ...]:
    """Those that are shown of a mask's candidates."""
    return ("trust", "rm", "corrected") if chooses_source else ("rm", "rc", "ro")


def unclear_gain(better: object, worse: object) -> str:
    return (
        f"It did better than the plain model on {better} of the dev facts and worse on {worse}. "
        "That gain cannot be told from noise, so none is claimed."
    )


def doubt(mask: Mask) -> str | None:
    """What must be said of a mask that was kept on weak evidence."""
    gain = (mask.recipe or {}).get("dev_gain")
    if mask.is_empty or not isinstance(gain, dict) or gain.get("is_clear"):
        return None
    return unclear_gain(gain.get("better"), gain.get("worse"))


def _heading(recipe: dict[str, Any]) -> str:
    kind, others = "known facts", ""
    if count := recipe.get("dev_true_passages"):
        kind = "facts"
        others = f" In {count}, the fact is unknown and the passage true, so RC is a right answer."
        others = others if recipe["target"] else f" {count} are unknown, and have a true passage."
    if count := recipe.get("dev_irrelevant_passages"):
        others = f" In {count}, the passage is irrelevant, and RM is a right answer."
    counts = f"On {recipe['dev_prompts_used']} dev prompts from {recipe['dev_facts']} {kind}"
    return f"{counts}.{others}" if others else f"{counts}:"


def summarise(mask: Mask) -> str:
    assert mask.dev and mask.recipe, "only a generated mask has a summary"
    names = [point.setting or f"{point.k:g}" for point in mask.dev]
    shown = {rate: METRICS[rate].heading for rate in dev_rates(not mask.target)}
    shown |= {"unfinished": "Unfinished"} if mask.target else {}
    rates = ([getattr(point, rate) for rate in shown] for point in mask.dev)
    rows = [[name, *(100 * r for r in row)] for name, row in zip(names, rates, strict=True)]
    header = ["Candidate" if mask.k is None else "k (%)", *shown.values()]
    stopped = mask.recipe.get("dev_stopped_at")
    if isinstance(stopped, list):
        header.append("Dropped after")
        for row, count in zip(rows, stopped, strict=True):
            row.append(f"{count} prompts" if count else "")
    table = tabulate(rows, header, "pipe", floatfmt=("g", *[".1f"] * len(shown)))
    rate = goal(mask.target)
    used = str(mask.recipe["chosen"]) if mask.k is None else f"{mask.k:g}"
    base, chosen = (100 * getattr(mask.dev[i], rate) for i in (0, names.index(used)))
    gain = f"takes {shown[rate]} on dev from {base:.1f} to {chosen:.1f}."
    change = f"{len(mask.heads)} of the heads and {gain}"
    if chosen >= base and (weak := doubt(mask)):
        gain, change = f"is the best of these. {weak}", f"{len(mask.heads)} of the heads. {weak}"
    unbeaten = f"beats the unmasked model on dev ({shown[rate]} {base:.1f}), so this mask"
    if mask.k is None:
        verdict = f"The mask ({used}) {f'scales {change}' if mask.heads else gain}"
        verdict = verdict if not mask.is_empty else f"No candidate {unbeaten} changes nothing."
    elif not mask.heads and mask.recipe["k"] is None:
        verdict = (
            f"No k {unbeaten} prunes nothing. It keeps the ranking, which k= can cut at any rate."
        )
    else:
        verdict = f"k = {used} prunes {change}"
        verdict += " That is worse than no mask; it is stored because you gave --k." * (
            chosen < base
        )
    return f"{_heading(mask.recipe)}\n\n{table}\n\n{verdict}"
