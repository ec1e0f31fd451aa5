import random
import re
from string import ascii_letters, ascii_lowercase, digits, hexdigits

import pytest

from graph.errors import InvalidInput
from graph.language.redaction import redact, redact_json

# Made-up secrets, joined here so that no scanner takes this file for a leak.
BODY = "a1B2c3D4e5" * 4
PEM_BEGIN = "-----BEGIN RSA " + "PRIVATE KEY-----"
PEM_END = "-----END RSA " + "PRIVATE KEY-----"
KEYS = [
    *(prefix + BODY for prefix in ("sk-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "glpat-")),
    *(prefix + BODY for prefix in ("xoxb-", "AIza", "hf_", "npm_")),
    "AKIA" + "A1B2C3D4E5F6G7H8",
]
SECRETS = [
    ("my password is {}.", "swordfish"),
    ("My password is {} and my name is Ana", "hunter2"),
    ("The password for the staging db is {}", "Tr0ub4dor&3"),
    ("The password to the wifi is {}, I think", "sunflower"),
    ("I changed my password to {}", "opensesame"),
    ('the passphrase is "{}".', "correct horse battery staple"),
    ("log in with password {} please", "hunter2"),
    ("DB_PASSWORD={} ./run", "plain"),
    ("**Password:** {}", "s3cr3t!"),
    ('{{"password": "{}", "user": "ana"}}', "two words"),
    ('{{\\"password\\": \\"{}\\"}}', "two words"),
    ("config['password'] = '{}'", "plain"),
    ("postgres://ana:{}@db.example.com/app", "p@ss:word"),
    ("redis://:{}@cache.example.com:6379", "plain"),
    ("https://example.com/?password={}&page=2", "plain"),
    ("https://example.com/?access_token={}&page=2", BODY),
    ("tool --password {} --verbose", "swordfish"),
    ("mysql -u root -p{} shop", "plain"),
    ("curl -u ana:{} https://example.com", "plain"),
    ("Authorization: Basic {}", "YW5hOnB3"),
    ("send Bearer {} with it", BODY),
    ("export API_KEY={}", "abcdefgh"),
    ("aws_secret_access_key = {}", BODY + "/x+y"),
    ("The deploy token is {}.", BODY),
    ("Deploy with token {} tonight", BODY),
    ("cookie {} expired", "eyJ" + BODY + ".eyJ" + BODY + "." + BODY),
    ("key:\n{}\nend", f"{PEM_BEGIN}\n{BODY}\n{PEM_END}"),
    ("key:\n{}\nIt was cut short.", f"{PEM_BEGIN}\n{BODY}\n{BODY}"),
    ("a {} b", "<private>one <private>two</private> three</private>"),
    ("a {}", "<PRIVATE>never closed\nat all"),
    ("Use the `<private>` tag: {} is hidden.", "<private>my salary</private>"),
    ("I have a {}", "<private> tumour, never closed"),
    ("the {} stays", "<private> tag number 4 </private>"),
    ('{{"note": "{}", "n": 1}}', "<private>my salary</private>"),
    ("Write {} here", "<private>a `<private>` and `</private>` b</private>"),
    ("OPENAI_KEY={}", "hunter2"),
    ("OPENAI_KEY={}", "SuperSecret123"),
    ("export MAPS_KEY='{}' && run", "abcdefgh"),
    ('STRIPE_KEY = "{}"', BODY),
    ("  SENDGRID_KEY: {}", BODY),
    ("My OPENAI_KEY is {}.", BODY),
    ("GITHUB_PAT={}", BODY),
    ("DB_PW={}", "plain"),
    ("<user>ana</user><password>{}</password>", "two words"),
    ('<wsse:Password Type="PasswordText">{}</wsse:Password>', "plain"),
    ("<dbPassword>\n  {}\n</dbPassword>", "plain"),
    ("<password><![CDATA[{}]]></password>", "a&b>c"),
    ("<apiKey>{}</apiKey>", "abcdefgh"),
    ("<token>{}</token>", BODY),
    ('<property name="db.password" value="{}"/>', "plain"),
    ("<key>Password</key>\n<string>{}</string>", "plain"),
    ("<name>fs.s3a.secret.key</name><value>{}</value>", BODY),
    ("Cookie: sessionid={}", "plain"),
    ("curl -H 'cookie: sid={}' https://example.com", "s%3Aab.c=="),
    ("curl https://example.com -b 'sid={}'", "plain"),
    ('{{"Cookie": "sid={}"}}', "plain"),
    ("Set-Cookie: sid={}; Path=/app; SameSite=Lax", "plain"),
    ("CREATE USER 'ana'@'%' IDENTIFIED BY '{}';", "two words"),
    ("IDENTIFIED BY '{}'", "plain"),
    ("alter user ana\n  identified with mysql_native_password by '{}';", "plain"),
    ("CREATE USER ana IDENTIFIED BY {};", "plain"),
    ("CREATE ROLE ana WITH LOGIN PASSWORD '{}';", "plain"),
    ("env:\n  - name: DB_PASSWORD\n    value: {}\n  - name: MODE\n    value: fast", "plain"),
    ('- name: "API_TOKEN"\r\n  value: "{}"', "abcdefgh"),
    ("- name: OPENAI_KEY\n  value: |\n    {}", BODY),
    ('{{"name":"DB_PASSWORD","value":"{}"}}', "two words"),
    ('password: str = "{}"', "plain"),
    ('password: SecretStr = SecretStr("{}")', "plain"),
    ('api_key: str | None = "{}"', BODY),
    ("Password: {}", "MyDogRex"),
    ('token = "{}"', "blue-otter-2024"),
    ("TOKEN: {}", "blue-otter-2024"),
    ("The client secret is {}.", "correct-horse-42"),
    ("secret: {}", "correct-horse-42"),
    ("The secret is {}.", "123e4567-e89b-12d3-a456-426614174000"),
    *(("Deploy with {}, then rest.", key) for key in KEYS),
]
ORDINARY = [
    "the password is stored in the vault",
    "My password is wrong.",
    "The password is expired.",
    "The password is 12 characters long",
    "Use a password to login.",
    "Send the password to Alice.",
    "Never share your password or token.",
    "Password: required",
    "password: str",
    "password = os.environ['DB_PASSWORD']",
    "password = getpass()",
    "PASSWORD=$DB_PASSWORD",
    "api_key=${API_KEY}",
    "Use the --password flag",
    "1Password's servers.",
    "token budget is 2000",
    "max_tokens=4096",
    "The secret is patience.",
    "She was the bearer of bad news",
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "id 123e4567-e89b-12d3-a456-426614174000",
    "https://example.com:8080/a@b and ssh://git@example.com:22/repo",
    "a task-based-approach-to-everything-2024",
    "PWD=/home/ana/work",
    "PWD=/Users/ana/work",
    "password: SecretStr",
    "def login(user: str, password: pydantic.SecretStr) -> None:",
    "password: SecretStr | None = None",
    "password: SecureString;",
    "The design token is color-primary-500",
    "The token for buttons is `--spacing-large-2`.",
    "token: color.primary.500",
    "Use the token background-surface-raised-100",
    "The token is ButtonPrimaryBackground.",
    "The Kubernetes secret is postgres-credentials-v2.",
    "The credential is k8s-deploy-role.",
    "Use the <private> tag to hide things. It works well.",
    "Wrap it in `<private>` and it is never stored.",
    "Start with `<private>`, write, and end with `</private>` as usual.",
    "Wrap it in <private>...</private> to hide it.",
    "Put it between <private> and </private>, please.",
    "Wrap such text in <private>. Then it is gone.",
    "PRIMARY_KEY=customer CACHE_KEY=3f786850e387550f",
    'STORAGE_KEY = "user-settings-v2"',
    'META_KEY = "io.modelcontextprotocol/subscriptionId"',
    "{VERSION_KEY: LATEST_MODERN_VERSION}",
    "SSH_KEY=~/.ssh/id_ed25519",
    "OPENAI_KEY=$OPENAI_KEY",
    "<password>${env.DB_PASSWORD}</password><password/><user>ana</user>",
    "Usage: login <user> <password> and then <b>wait</b>",
    "<token>comma</token>",
    "Cookie: chocolate chip",
    "Cookie: sessionid=$SESSION",
    "Each row is identified by 'name'.",
    "RISKS IDENTIFIED BY THE AUDIT TEAM",
    "Our secret value: kindness",
    "The password value: must be 12 characters",
    "CREATE USER ana IDENTIFIED BY RANDOM PASSWORD;",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: postgres-v2\n      key: password",
    "- name: MAX_TOKENS\n  value: 4096",
]


@pytest.mark.parametrize(("template", "secret"), SECRETS)
def test_a_secret_goes_and_the_text_around_it_stays(template, secret):
    clean, kinds = redact(template.format(secret))
    assert len(kinds) == 1
    assert clean == template.format(f"[REDACTED:{kinds[0]}]")
    assert redact(clean) == (clean, [])


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_unchanged(text):
    assert redact(text) == (text, [])


def test_json_is_cleaned_by_field_name_and_by_content():
    value = {"db": {"Password": "plain", "port": 5432}, "apiKey": ["abc"], "notes": [f"use {KEYS[0]}"]}
    clean, kinds = redact_json(value)
    assert clean == {
        "db": {"Password": "[REDACTED:password]", "port": 5432},
        "apiKey": ["[REDACTED:token]"],
        "notes": ["use [REDACTED:api_key]"],
    }
    assert kinds == ["password", "token", "api_key"]
    assert value["db"]["Password"] == "plain"
    assert redact_json(clean) == (clean, [])


def test_every_value_of_a_cookie_header_goes():
    clean, _ = redact('Cookie: a=1; b=; sid="plain"; c=2\nHost: example.com')
    assert clean == 'Cookie: a=#; b=; sid="#"; c=#\nHost: example.com'.replace("#", "[REDACTED:token]")


@pytest.mark.parametrize(
    "value",
    [
        {"env": [{"name": "DB_PASSWORD", "value": "swordfish"}]},
        {"Value": "swordfish", "Key": "API_TOKEN"},
        {"OPENAI_KEY": "swordfish"},
        {"headers": {"Cookie": "swordfish=1"}},
    ],
)
def test_a_secret_in_json_is_known_by_its_variable_or_its_neighbour(value):
    clean, kinds = redact_json(value)
    assert str(clean) == re.sub("swordfish(=1)?", f"[REDACTED:{kinds[0]}]", str(value))
    assert redact_json(clean) == (clean, [])


@pytest.mark.parametrize(
    "alphabet", [ascii_letters + digits + "-_", ascii_lowercase + digits, hexdigits[:16]]
)
def test_a_random_token_is_not_taken_for_a_name(alphabet):
    generator = random.Random(1)
    tokens = ["".join(generator.choices(alphabet, k=24)) for _ in range(1000)]
    assert [token for token in tokens if token in redact(f"The token is {token}.")[0]] == []


def test_names_are_stored_whole_and_secrets_reach_no_file(mem, store, files_holding):
    text = "The Kubernetes secret is postgres-credentials-v2."
    assert mem.get(mem.remember(text).id).text == text
    assert mem.remember("The pod has\n- name: DB_PASSWORD\n  value: swordfish").redactions == ["password"]
    assert not files_holding(store, "swordfish")


def test_ordinary_json_is_unchanged():
    value = {"key": "D1:3", "max_tokens": 2000, "token": "comma", "has_password": True, "secret": None}
    value |= {"style": {"token": "color-primary-500"}, "env": {"name": "SORT_KEY", "value": "created"}}
    value |= {"gift": {"name": "Victoria's Secret", "value": "gift card"}}
    assert redact_json(value) == (value, [])


def test_secrets_used_as_json_keys_stay_two_entries():
    clean, _ = redact_json({KEYS[0]: 1, KEYS[1]: 2})
    assert list(clean.values()) == [1, 2]
    assert BODY not in str(clean)


def test_json_that_holds_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(InvalidInput):
        redact_json(loop)


def test_redacting_twice_changes_nothing_for_any_mix_of_fragments():
    fragments = [
        *("password", "token", "api_key", "Bearer ", " is ", " for ", "--", "://", "mysql -p", "<private>"),
        *("</private>", PEM_BEGIN, PEM_END, BODY, KEYS[0], "hunter2", "word", "\ud800", *" =:\"'@&?\n\\.,\0"),
        *("A_KEY", "Cookie: a=", "<password>", "</password>", "IDENTIFIED BY ", " value: ", " tag", *"`;"),
    ]
    generator = random.Random(1)
    for _ in range(3000):
        clean, _ = redact("".join(generator.choices(fragments, k=generator.randint(1, 12))))
        assert redact(clean) == (clean, [])
