"""Shortening a captured text to its two ends."""

CUT = " […] "


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit // 2] + CUT + text[-limit // 2 :]
