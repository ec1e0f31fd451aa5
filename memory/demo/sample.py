"""A short made-up conversation, written by a model for the demo. It illustrates, and measures nothing."""

from __future__ import annotations

from datetime import UTC, datetime
from itertools import cycle

from memory.demo.locomo import Conversation, LocomoQuestion, episode

_SPEAKERS = ("Ana", "Tomas")
_SESSIONS = {
    datetime(2025, 2, 3, 18, tzinfo=UTC): [
        "Sorry I missed your call, work has been relentless.",
        "No worries. Are you still on the payments team?",
        "Yes, and I led the database migration last week. It went better than I feared.",
        "Well done! I need a holiday myself. I keep looking at ferries to Sardinia.",
        "You should go. What's stopping you?",
        "Mostly the dog. Biscuit gets seasick and I hate leaving him at a kennel.",
    ],
    datetime(2025, 3, 16, 10, tzinfo=UTC): [
        "I finally signed up for an evening class.",
        "Good for you! What are you learning?",
        "Bookbinding, of all things. My grandmother left me her press.",
        "Lovely. I sold my motorbike yesterday, so I'm a cyclist now.",
        "No way, you adored that thing. Why did you let it go?",
        "The insurance doubled, and I rode it twice all winter.",
    ],
    datetime(2025, 5, 9, 20, tzinfo=UTC): [
        "How is the cycling going?",
        "Great. I did eighty kilometres along the coast on Sunday.",
        "I'm impressed. I only ride to the market and back.",
        "And how was your sister's wedding? What did you give them?",
        "A photo album that I stitched myself. She cried, so I count it a success.",
        "That beats the toaster that I gave my brother.",
    ],
}
_QUESTIONS = {
    "What class is Ana taking?": "2.3",
    "Why did Tomas sell his motorbike?": "2.6",
    "What was Ana's wedding present for her sister?": "3.5",
    "What did Tomas do on 15 March?": "2.4",
}


def sample_conversation() -> Conversation:
    turns = [
        episode(text, speaker, f"chat-{session}", at, f"{session}.{turn}")
        for session, (at, lines) in enumerate(_SESSIONS.items(), start=1)
        for turn, (speaker, text) in enumerate(zip(cycle(_SPEAKERS), lines), start=1)
    ]
    return Conversation(turns, [LocomoQuestion(text, {key}) for text, key in _QUESTIONS.items()])
