"""Answering a question in a few words, from the statements that the graph holds."""
