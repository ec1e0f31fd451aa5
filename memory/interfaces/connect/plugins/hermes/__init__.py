"""Hermes's plugins. They run in Hermes's Python, and import its modules."""
