"""Rules as policies: CEL expressions over an action, the history and the graph."""

from meta.policies.matcher import Matcher
from meta.policies.policy import Policy, PolicyExample

__all__ = ["Matcher", "Policy", "PolicyExample"]
