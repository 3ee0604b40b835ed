"""Sums of money in messages."""


def dollars(cost: float) -> str:
    """Less than ten cents keeps the places that tell one page's price from another's."""
    return f"${cost:.4f}" if 0 < cost < 0.1 else f"${cost:,.2f}"
