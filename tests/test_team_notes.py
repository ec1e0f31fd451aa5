"""The example of a team's notes gives the right answers."""

from examples import team_notes


def test_it_names_the_owners_and_all_that_depends_on_redis(capsys):
    team_notes.main()
    assert [line for line in capsys.readouterr().out.splitlines() if not line.startswith("    ")] == [
        "Owner of billing-api: Omar Haddad",
        "Its owner in March: Priya Nair",
        "Priya looks after: invoice-worker",
        "If Redis goes down:",
        "  billing-api: call Omar Haddad",
        "  invoice-worker: call Priya Nair",
        "  web-shop: call Lena Fischer",
    ]
