name: coherent-memory-hooks
kind: standalone
description: Checks tool calls against Coherent Memory's rules, and remembers the work.
