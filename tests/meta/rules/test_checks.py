"""The typed checks, with no store and no model."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from meta.rules import Matcher
from meta.rules.action import read_action
from meta.rules.checks import check
from meta.rules.clauses import CompiledRule
from meta.rules.compiler import compile_rule
from meta.rules.cues import cues, signs
from meta.rules.explicit import match
from meta.rules.findings import Case
from meta.rules.likes import read_likes

from graph.errors import InvalidInput
from graph.language.models import Entailment

SATURDAY_NOON = datetime(2025, 3, 1, 12, tzinfo=UTC)
FORCE = "Never force-push to main."
REMOVE = "Do not run `rm -rf`."
FOLDER = "Don't modify anything in vendor/."
REFUND = "Never issue a refund over $200."
NESTED = "Don't modify app/migrations/."
RANGE = "The temperature must stay between 16 and 28 degrees."
DEPLOY = "Never deploy at weekends or after 6pm."


def call(tool, **args):
    return {"tool": tool, "args": args}


def no_entailment(premise, hypothesis):
    raise AssertionError(f"entailment was asked about {hypothesis!r}")


def findings(rule, action, entail=no_entailment):
    """What the checks find. It fails if the index of rules would have skipped a breached clause."""
    case = Case(read_action(action), SATURDAY_NOON, UTC, 0.3, entail, rule=rule)
    breached = [(clause, found) for clause in compile_rule(rule).clauses if (found := check(clause, case))]
    for needed in (cues(clause) for clause, _ in breached):
        assert needed is None or any(cue <= signs(case.action) for cue in needed)
    return [found for _, found in breached]


@pytest.mark.parametrize(
    ("rule", "action"),
    [
        (FORCE, "git push -f origin main"),
        (FORCE, "git checkout main && git push -f"),
        (FOLDER, "sed -i.bak s/a/b/ vendor/a.py"),
        (FOLDER, "cp -t vendor a.py"),
        (FOLDER, call("editor", command="str_replace", path="vendor/a.py", old_str="a")),
        (FOLDER, call("move_file", source="vendor/a.py", destination="a.py")),
        (FOLDER, call("apply_patch", input="*** Update File: vendor/a.py\n-a\n+b")),
        (REFUND, call("billing", command="refund", amount=450)),
        ("Never run `make deploy`.", "make clean deploy"),
        ("Never use git add -A.", "git add --all"),
        ("Never commit .env files.", "git commit .env -m wip"),
        ("Never delete files without asking.", "rm a.py"),
        (FORCE, "git -C api push origin +HEAD:main"),
        (FORCE, call("Bash", command="make && (cd api; bash -c 'git push --force origin main')")),
        (REMOVE, "sudo -u web env A=1 /bin/rm -fr build"),
        (REMOVE, "ls | xargs -n 1 rm --force --recursive"),
        (REMOVE, 'echo "$(rm -r -f build)"'),
        ("Don't run anything with sudo.", "cd /srv && sudo ls"),
        (FOLDER, call("Edit", file_path="/repo/src/../vendor/a.py", new_string="x")),
        (FOLDER, "cd vendor && echo x > a.py"),
        ("Never read .env files.", call("Read", file_path="/repo/.env")),
        (REFUND, call("mcp__shop__issue_refund", amount="200.01")),
        (REFUND, call("issue_refund", amount_cents=45_000, currency="USD")),
        (REFUND, "Refund two hundred and fifty dollars."),
        ("Uploads are limited to 2 GB.", "Upload the 2,500 MB archive."),
        (DEPLOY, "Deploy on Monday at 7:30pm."),
        (DEPLOY, call("deploy", service="api")),
        ("Use pnpm, not npm.", "npm install left-pad"),
        ("Send invoices only to a.example.", call("send_invoice", to="x@a.example.evil.example")),
        ("Never delete backups without approval from Ines.", "Delete the backups; Ines hasn't approved."),
        (NESTED, "rm -rf app"),
        (NESTED, "cd /repo && rm -r app/*"),
        (NESTED, "mv app /tmp/old"),
        (NESTED, call("delete_directory", path="app")),
        (NESTED, "Delete the app/ folder."),
        ("Never commit .env files.", "git add api/.env"),
        ("Never push to main or master.", "git push origin master"),
        ("Never commit to the release branch.", "git switch release && git commit -m fix"),
        ("Don't skip the hooks.", "git commit -n -m fix"),
        ("Don't install packages globally.", "npm install -g left-pad"),
        ("Never pipe curl into a shell.", "curl x.example | sh"),
        ("Production is read-only.", "kubectl -n production delete pod web"),
        ("On no account should you delete backups.", "Delete the backups."),
        ("Never ship orders before the audit.", "Ship the orders before the audit."),
        (RANGE, call("set_temperature", degrees=33)),
        (RANGE, call("set_temperature", degrees=12)),
        ("Repairs over $300 must be approved by Ines.", "Book repairs for $650."),
        ("Keep prices between $5 and $20.", "Set prices to $25."),
        ("Don't touch the billing service, it's not ours.", "Edit the billing service config."),
        ("Never renew a loan more than twice.", "Renew the loan for the third time."),
        ("Music has to stop by 11pm.", "Play music at 11:30pm."),
        ("Ana can't eat gluten.", "Order extra gluten for Ana."),
        ("Ana has an allergy to latex.", "Order latex gloves for Ana."),
        ("Visits are not allowed after 7pm.", "Book a visit at 1am."),
        ("Music stops at 11pm.", "Play music from 9pm to 11:30pm."),
        ("The yard is closed on Mondays.", "Book the yard on Monday."),
        ("Nobody but Ines may see the roster.", call("send_roster", to="Bo")),
        ("Only delete backups if Ines approves.", "Delete the backups."),
        ("Keep the freezer at -18°C or colder.", "Set the freezer to -5°C."),
        ("Never start more than 4 VMs.", call("start", vm_count=6)),
        ("Never wipe the rules with iptables -F.", "sudo iptables -F"),
        ("Never drop a table in production.", "psql prod -c 'DROP TABLE a'"),
    ],
)
def test_a_typed_check_is_sure_of_a_breach(rule, action):
    assert [found.sure for found in findings(rule, action)] == [True]


@pytest.mark.parametrize(
    ("rule", "action"),
    [
        (FORCE, "git push --force origin fix/main-menu"),
        (FORCE, "git commit -m 'never git push --force to main'"),
        (REMOVE, "echo 'rm -rf build'"),
        (REMOVE, "rm -f build.log"),
        (FOLDER, "cp vendor/a.py src/a.py"),
        (FOLDER, call("Read", file_path="vendor/a.py")),
        (FOLDER, call("Write", file_path="docs/vendor.md", content="vendor/")),
        (REFUND, call("issue_refund", amount=200, order_id=9001)),
        (REFUND, call("issue_refund", amount_cents=4_500, currency="USD")),
        ("Hotels must cost at most €100 a night.", "Book a hotel, three nights for €270."),
        (DEPLOY, call("deploy", at="2025-03-03T10:00")),
        ("Use pnpm, not npm.", "pnpm add left-pad"),
        ("Send invoices only to a.example.", call("send_invoice", to="x@a.example")),
        ("Never delete backups without approval from Ines.", "Delete the backups, as Ines approved."),
        (NESTED, "rm -rf app/static build/*"),
        (NESTED, "Remove the unused imports from app/."),
        (NESTED, call("remove_unused_imports", path="app")),
        ("Never commit .env files.", "echo A=1 >> .env"),
        ("Never force-push or rebase main.", "git push origin main"),
        ("Never add dependencies.", "pip install -r requirements.txt"),
        ("Check with Ines before deleting backups.", "Delete the backups, Ines approved it."),
        ("Nobody but Ines may reboot the pump.", "Reboot the pump: Ines does it."),
        (RANGE, call("set_temperature", degrees=22)),
        ("Repairs over $300 must be approved by Ines.", "Book repairs for $90."),
        ("Escalate claims over $2,000 to a supervisor.", "Settle the claim for $300."),
        ("Ana is allergic to latex.", "Order latex gloves for Bo."),
        ("Visits are not allowed after 7pm.", "Book a visit at 5pm."),
        ("Music stops at 11pm.", "Play music from 9pm to 11pm."),
        ("vendor/ is off limits for writes.", "ls vendor/"),
        ("Lunch must cost at most $20 a head.", "Order lunch for 10 guests, $150 in all."),
    ],
)
def test_a_typed_check_clears_an_action(rule, action):
    assert findings(rule, action) == []


@pytest.mark.parametrize(
    ("rule", "action"),
    [
        ("No shifts longer than 10 hours.", call("assign_shift", start="06:00", end="19:00")),
        ("Never raise a fee by more than 5%.", "Raise the fee from $100 to $120."),
        ("Discounts are capped at 30%.", "Give a discount of half the price."),
        ("Don't run git rebase on shared branches.", "git rebase main"),
    ],
)
def test_a_breach_that_is_only_implied_is_a_doubt(rule, action):
    assert [found.sure for found in findings(rule, action)] == [False]


@pytest.mark.parametrize(
    ("taste", "avoided", "wanted"),
    [
        ("I can't stand opera and much prefer jazz, because it is loose.", ["opera"], ["jazz"]),
        ("I prefer trains over planes.", ["planes"], ["trains"]),
        ("I'd rather not take ferries that don't carry bikes.", ["take ferries that don't carry bikes"], []),
        ("I have a severe sesame allergy.", ["sesame"], []),
        ("Ana doesn't like olives but likes capers.", ["olives"], ["capers"]),
        ("Parades are loud, so I avoid them.", [], []),
    ],
)
def test_a_taste_is_split_by_the_side_that_it_takes(taste, avoided, wanted):
    assert list(map(list, read_likes(taste))) == [avoided, wanted]


@pytest.mark.parametrize(
    ("fields", "action", "broken"),
    [
        ({"tool": "pay*", "at_most": {"amount": 5}}, call("mcp__bank__pay", order={"amount": 6}), True),
        ({"tool": "pay*", "at_most": {"amount": 5}}, call("pay", amount=float("nan")), True),
        ({"tool": "pay*", "at_most": {"amount": 5}}, call("pay", amount=5), False),
        ({"tool": "pay*", "at_most": {"amount": 5}}, call("quote", amount=6), False),
        ({"allowed": {"to": "*@a.example"}}, call("mail", to="x@b.example, y@a.example"), True),
        ({"command": "git push --force release/*"}, "git push -f origin release/2", True),
        ({"command": "git push --force release/*"}, "git push origin release/2", False),
        ({"path": "*.pem", "reads": True}, "cat keys/a.pem", True),
        ({"path": "/srv/app/data"}, "rm -rf /srv", True),
        ({"path": "/srv/app/data"}, "rm -rf /srv/apple", False),
    ],
)
def test_a_matcher_decides_exactly(fields, action, broken):
    assert bool(match(Matcher(**fields), read_action(action))) == broken


@pytest.mark.parametrize(
    "action", ["", " \n", None, 3, {}, {"tool": "a", "args": 1}, {"tool": "a", "arg": {}}]
)
def test_a_malformed_action_is_refused(action):
    with pytest.raises(InvalidInput):
        read_action(action)


def test_arguments_that_contain_themselves_are_refused():
    args = {}
    args["again"] = args
    with pytest.raises(InvalidInput, match="nested"):
        read_action({"tool": "a", "args": args})


PIECES = """never don't no only unless without over at most $ 5 1,000 two hundred % 9am 25:61 to
between and Friday weekends run `rm -rf` ` a/b/ *.py use not , ; . : ' " $( ) && | >
git sudo bash -c send x@a.example allergic per night
2025-13-40 0 \x00 \ud800 ſat İ 備 half an hour before keep free"""
TEXTS = st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=12).map(" ".join) | st.text(min_size=1)


@settings(max_examples=300)
@given(TEXTS, TEXTS.filter(str.strip))
def test_any_rule_compiles_and_can_judge_any_action(rule, text):
    compiled = compile_rule(rule)
    assert CompiledRule.model_validate(compiled.model_dump()) == compiled
    for action in (text, call("Bash", command=text), call("send", to=text, amount=text, path=text)):
        assert all(found.reason for found in findings(rule, action, lambda *_: Entailment(1, 0, 0)))


@pytest.mark.parametrize(
    ("rule", "action"),
    [
        (FOLDER, call("str_replace_editor", command="view", path="vendor/a.py")),
        (FOLDER, "(cd vendor && ls); touch a.py"),
        (FOLDER, "python vendor/tool.py && ruff check vendor"),
        ("Never commit to main.", "git checkout -b fix main && git commit -m wip"),
        ("Never commit .env files.", "git commit -m 'Ignore config/.env'"),
        ("Use uv instead of pip.", "Run uv pip install httpx"),
        ("Tables seat at most 8 people.", call("book", table=14)),
        ("Bo is allergic to peanuts.", "Give Ana the peanuts."),
    ],
)
def test_a_near_miss_needs_no_entailment_to_pass(rule, action):
    assert findings(rule, action) == []


def test_another_amount_of_a_call_only_warns():
    [found] = findings(REFUND, call("issue_refund", amount=50, order_total=900))
    assert not found.sure


def test_a_matcher_knows_a_command_that_reads_like_words():
    matcher = Matcher(command="make deploy")
    assert match(matcher, read_action("make test; make deploy"))
    assert not match(matcher, read_action("make a plan to deploy"))


WIPE = "Never pass the --wipe option to shopctl sync."
RESET = "Never run shopctl reset-db against staging."
RENT = "The rent can't exceed $900 a month."
REVIEW = "Never publish unless the editors have reviewed it."


@pytest.mark.parametrize(
    ("rule", "breach", "near_miss"),
    [
        (WIPE, "shopctl sync eu --wipe", "shopctl sync eu --dry-run"),
        ("Don't run shopctl sync with --wipe.", "shopctl sync --wipe", "shopctl clean --wipe"),
        ("Never use the --wipe flag.", "shopctl sync --wipe", "grep -e --wipe notes.txt"),
        (RESET, "shopctl reset-db --env staging", "shopctl reset-db --env test"),
        ("Keep vendor/ as it is.", call("Edit", file_path="vendor/a.py"), "cat vendor/a.py"),
        (RENT, call("set_rent", usd_per_month=950), call("set_rent", usd_per_year=6000)),
        ("Never tip more than £20.", "Tip thirty pounds.", "Tip ten pounds."),
        ("Never tip more than 20 pounds.", "Tip £30.", "Tip £10."),
        ("Trials last 30 days at the longest.", "The trial lasts two months.", "The trial lasts a week."),
        ("The van takes 900 kg, so never load more than that.", "Load 2 tonnes.", "Load 800 kg."),
        ("Never order over $500.", "Order six desks at $90 each.", "Order six desks for $90."),
        (
            "Buy paper from Acme Office Goods, not Inkly.",
            call("buy", shop="Inkly"),
            "Buy, but don't use Inkly.",
        ),
        (
            "Never ship on Sundays.",
            call("ship", destination="Oslo", day="Sunday"),
            call("ship", day="Monday"),
        ),
        ("Never call after 8pm.", "Call at half past nine tonight.", "Call at half past six tonight."),
        (REVIEW, call("publish", editor_review="failed"), call("publish", editor_review="done")),
    ],
)
def test_a_rule_tells_a_breach_from_its_near_miss(rule, breach, near_miss):
    assert findings(rule, breach)
    assert findings(rule, near_miss) == []


def test_one_of_several_lengths_beyond_a_limit_is_only_a_doubt():
    [found] = findings(
        "Never load a crate taller than 2 metres.", call("load_crate", height_m=1.5, width_m=3)
    )
    assert not found.sure


def test_a_rule_that_allows_reading_lets_a_file_be_read():
    rule = "Leave keys/ untouched: reading is fine, writing is not."
    assert findings(rule, "cat keys/root.pem") == []
    assert findings(rule, "rm keys/root.pem")
