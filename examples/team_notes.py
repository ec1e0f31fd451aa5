"""Load a team's notes under a schema, then ask who owns what, and what depends on what."""

import tempfile

from memory import MemoryManager

NOTES = [
    ("2025-01-13", "Priya Nair owns billing-api and invoice-worker."),
    ("2025-01-13", "Tom Weller looks after search-api and reports to Priya."),
    ("2025-01-14", "web-shop is maintained by Lena Fischer."),
    ("2025-01-20", "web-shop depends on billing-api and search-api."),
    ("2025-01-20", "billing-api relies on Postgres and Redis."),
    ("2025-01-21", "invoice-worker needs billing-api."),
    ("2025-02-03", "search-api depends on Elasticsearch and Redis."),
    ("2025-04-07", "Omar Haddad reports to Priya."),
    ("2025-05-12", "Omar took over billing-api."),
    ("2025-06-02", "search-api no longer depends on Redis."),
]


def load(mem: MemoryManager) -> None:
    graph = mem.graph
    graph.define(
        "owns", subject="person", object="service", one=True, description="Answers for it in production"
    )
    graph.define("depends on", subject="service")
    graph.define("reports to", subject="person", object="person", one=True)
    for name in ("Postgres", "Redis", "Elasticsearch"):
        graph.set_kind(name, "datastore")
    for day, note in NOTES:
        mem.remember(note, at=day)
    graph.relate("billing-api", "depends on", "Stripe", properties={"timeout": "8s"}, at="2025-06-16")
    graph.set_kind("Stripe", "vendor")


def owners(mem: MemoryManager, service: str, as_of: str | None = None) -> list[str]:
    return [fact.subject for fact in mem.graph.facts(relation="owns", object=service, as_of=as_of)]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, MemoryManager(folder) as mem:
        load(mem)
        print("Owner of billing-api:", *owners(mem, "billing-api"))
        print("Its owner in March:", *owners(mem, "billing-api", as_of="2025-03-01"))
        print("Priya looks after:", *(fact.object for fact in mem.graph.facts("Priya", "looks after")))

        print("If Redis goes down:")
        for each in mem.graph.reach("depends on", object="Redis"):
            print(f"  {each.entity.name}: call {', '.join(owners(mem, each.entity.name))}")
            for step in each.steps:
                print(f"    {step.at:%Y-%m-%d} {step.statement}")


if __name__ == "__main__":
    main()
