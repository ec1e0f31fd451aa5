"""What the hooks capture, the spool where it waits to be stored, and what a purge does to that spool.

The hook's client loads this before every tool call, so this file imports nothing.
"""
