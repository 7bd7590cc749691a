"""The built-in methods, in the order in which leaderboards list them."""

from ph3_eval.methods import (
    base,
    cad,
    confidence,
    gates,
    gradient,
    grd,
    juice,
    lora,
    ph3,
    prompt,
    random,
    trust,
    vector,
)

METHODS: dict[str, base.Method] = {
    method.name: method
    for method in (
        base.Base(),
        prompt.Prompt(),
        cad.CAD(),
        cad.AdaCAD(),
        random.Random(),
        gradient.Gradient(),
        ph3.PH3(),
        juice.JuICE(),
        gates.Gates(),
        vector.Vector(),
        lora.LoRA(),
        confidence.Confidence(),
        grd.GRD(),
        trust.Trust(),
    )
}
DEFAULT_MASK_METHOD = ph3.PH3.name
BASELINES = ("base", "prompt", "gradient", "ph3", "cad", "adacad", "context+prompt")
SETS = {"baselines": BASELINES, "all": (*BASELINES, *METHODS)}


def mask_makers() -> dict[str, base.MaskMethod]:
    """The methods that `ph3-eval mask` offers."""
    masked = {name: m for name, m in METHODS.items() if isinstance(m, base.MaskMethod)}
    return {name: method for name, method in masked.items() if method.maker is method}
