"""The code that the shop's requirements ask for."""


# Mistake: the requirement once asked for eight characters, and this stamp is of that wording.
# tl: implements shop/SR-0001@5d1f0c7a93be
def is_long_enough(password: str) -> bool:
    return len(password) >= 8
