"""Which namespace each checkout uses. `checkout` and `cache` are light enough for a hook to import."""
