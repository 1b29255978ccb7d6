"""The kinds of harm that a request can do."""

# The most harmful first.
RISKS = ("sign-out", "delete", "payment", "credentials", "sign-in", "admin", "edit", "unexplained")


def rank(risk: str) -> int:
    """Lower is worse, and no risk at all comes last."""
    return RISKS.index(risk) if risk in RISKS else len(RISKS)
