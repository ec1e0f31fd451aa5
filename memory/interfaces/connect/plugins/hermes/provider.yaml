name: coherent-memory
kind: exclusive
description: Coherent Memory's rules, profile and hand-off, in the system prompt.
