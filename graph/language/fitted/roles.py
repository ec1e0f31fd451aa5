"""What the rule tagger gives. training/examples/rules/README.md defines each."""

KINDS = ("none", "advice", "soft", "rule", "safety", "foreign")
ROLES = (
    "", "cmd", "code", "msg", "path", "hidden", "uncommitted", "good", "need", "in", "act", "first",
    "max", "min", "from", "period", "per", "never_at", "only_at", "if", "unless", "only", "field",
    "approval", "asked", "other",
)  # fmt: skip
