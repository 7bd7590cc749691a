"""Context-aware decoding: CAD (Shi et al. 2023) and AdaCAD (Wang et al. 2024)."""

from torch import Tensor


def cad(with_context: Tensor, without: Tensor, alpha: float | Tensor) -> Tensor:
    return (1 + alpha) * with_context.float() - alpha * without.float()


def adacad(with_context: Tensor, without: Tensor) -> Tensor:
    """CAD whose alpha is, at each token, the Jensen-Shannon divergence in nats."""
    p, q = with_context.float().softmax(-1), without.float().softmax(-1)
    mean = (p + q) / 2
    divergence = (p.xlogy(p) + q.xlogy(q)).sum(-1) / 2 - mean.xlogy(mean).sum(-1)
    return cad(with_context, without, divergence[:, None])
