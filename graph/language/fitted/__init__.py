"""One small encoder, and the adapters and heads that `training/` fits on it."""
