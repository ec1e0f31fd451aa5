"""What the rule tagger gives. training/examples/rules/README.md defines each."""

KINDS = ("none", "advice", "soft", "rule", "safety", "foreign")
ROLES = (
    "", "cmd", "code", "msg", "path", "hidden", "uncommitted", "good", "need", "in", "act", "first",
    "max", "min", "from", "period", "per", "never_at", "only_at", "if", "unless", "only", "field",
    "approval", "asked", "other",
)  # fmt: skip
GOES_ON, OPENS_PART, OPENS_CLAUSE = range(3)


def as_question(act: str) -> str:
    """An act as the rule judge is asked about it. A rule is given as it stands."""
    return f"What is done here: {act}"


def as_placed(place: str | None, rule: str) -> str:
    """A line of a document as the judges read it, after the end of its heading or lead-in."""
    return f"{place[-60:].rstrip(':')}: {rule}" if place else rule
