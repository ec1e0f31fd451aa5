"""Learning from an agent's work: lessons, decisions, commands, touched files, and the hand-off."""
