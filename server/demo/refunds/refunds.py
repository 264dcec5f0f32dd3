PAID = {"A-17": 4000}


def paid(order: str) -> float:
    return PAID[order]


def fee(order: str) -> float:
    return 2.5  # Mistake: the bead promises cents.


def refund(order: str) -> float:
    return paid(order) - fee(order)
