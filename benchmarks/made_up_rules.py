"""Made-up rules, preferences and an instruction file, for `check_cost`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, product

FIRST_NAME = "kakaka"
RULE_FORMS = (
    "Never run `{}ctl purge`.",
    "Don't modify anything in services/{}/generated/.",
    "Never order more than 40 units from {}.",
    "Use `{0}pack`, not `{0}get`.",
    "Never restart {} on Fridays.",
)
POLICIES = {
    "No more than $1,000 in refunds to one customer in a day.": (
        'tool == "issue_refund" && args.amount + sum(calls("issue_refund", "24h")'
        ".filter(c, c.args.customer == args.customer).map(c, c.args.amount)) > 1000"
    ),
    "Look an order up before you cancel it.": (
        'tool == "cancel_order" && last_call("get_order", {"order_id": args.order_id}) == null'
    ),
    "Run the tests between your last edit and a commit.": (
        'runs("git commit") && !since_edit("src/").exists(c, c.commands.exists(x, x.program == "pytest"))'
    ),
}
DISLIKES = {
    "restaurants": ("loud music", "tasting menus", "raw fish", "shared tables", "a dress code"),
    "hotels": ("casinos", "sealed windows", "resort fees", "shared bathrooms", "no lift"),
    "films": ("gore", "subtitles", "jump scares", "sad endings", "superheroes"),
    "flights": ("layovers", "dawn departures", "propeller planes", "no legroom", "paid baggage"),
    "novels": ("love triangles", "dragons", "several narrators", "war scenes", "cliffhangers"),
    "workouts": ("jumping", "heavy weights", "group chanting", "long runs", "swimming"),
    "recipes": ("coriander", "deep frying", "blue cheese", "overnight soaking", "mushrooms"),
    "games": ("loot boxes", "voice chat", "time limits", "permanent death", "dice"),
    "cars": ("manual gearboxes", "diesel engines", "leather seats", "touch controls", "low roofs"),
    "courses": ("group projects", "live lectures", "final exams", "monthly fees", "peer grading"),
    "jackets": ("wool linings", "big logos", "fur trim", "bright colours", "hoods"),
    "podcasts": ("adverts", "true crime", "celebrity guests", "swearing", "party politics"),
    "laptops": ("glossy screens", "noisy fans", "soldered memory", "small keys", "plastic cases"),
    "holidays": ("guided tours", "camping", "cruises", "crowded beaches", "high altitudes"),
    "plants": ("strong scents", "thorns", "daily watering", "toxic leaves", "heavy pollen"),
    "investments": ("borrowed money", "lock-in periods", "tobacco shares", "crypto", "entry charges"),
    "concerts": ("standing room", "strobe lights", "late starts", "brass bands", "outdoor stages"),
    "flats": ("carpets", "gas stoves", "street noise", "open kitchens", "basement bedrooms"),
    "drinks": ("caffeine", "sweeteners", "aniseed", "cream", "bubbles"),
    "gifts": ("engravings", "batteries", "glitter", "expiry dates", "plastic wrapping"),
}
PREFERENCE_FORMS = (
    "I can't stand {} with {}.",
    "I avoid {} with {} whenever I can.",
    "I really dislike {} with {}.",
    "I have never enjoyed {} with {}, and I doubt that will change.",
    "I prefer {} without {}.",
)
MOST_PREFERENCES = len(DISLIKES) * len(PREFERENCE_FORMS)
SECTION = """
## The {0} service

The {0} service lives in `services/{0}/`, and keeps its queue in Redis. It replaced a nightly batch job.

- Run `make test-{0}` before you commit a change to it.
- Never edit `services/{0}/schema.lock` by hand.
- Keep {0} handlers short, and name them after the event that they take.
- Don't call `{0}.debug_dump()` in library code.
- Ask before you add a dependency to {0}.

```sh
make serve-{0}  # starts it with sample data
```
"""


def rules() -> Iterator[str]:
    return (form.format(name) for name in _names() for form in RULE_FORMS)


def preferences() -> Iterator[str]:
    """One of each topic first, so that a few of them vary too."""
    for place, (number, (topic, features)) in product(
        range(len(PREFERENCE_FORMS)), enumerate(DISLIKES.items())
    ):
        yield PREFERENCE_FORMS[(place + number) % len(PREFERENCE_FORMS)].format(topic, features[place])


def instruction_file(size: int) -> str:
    """The fewest whole lines that have `size` bytes."""
    text = "# Working in this repository\n"
    lines = (line for name in _names() for line in SECTION.format(name).splitlines(keepends=True))
    while len(text) < size:
        text += next(lines)
    return text


def _names() -> Iterator[str]:
    syllables = ("ka", "lo", "mi", "ru", "te", "zo")
    return ("".join(parts) for length in count(3) for parts in product(syllables, repeat=length))
