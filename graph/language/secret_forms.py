"""Where secrets stand. Each pattern starts at a fixed word or a token's edge, so a search is linear."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from graph.language.secret_values import (
    Candidate,
    always,
    is_argument,
    is_assigned,
    is_assigned_key,
    is_labelled,
    is_literal,
    is_long_and_random,
    is_opaque,
    is_quoted,
    is_random,
    is_told,
    is_unlike_a_word,
)

# The prefixes that each provider gives its credentials.
PROVIDER_KEYS = (
    r"sk-(?=[\w-]{0,80}[\dA-Z])[\w-]{20,}",  # OpenAI, Anthropic, OpenRouter and others
    r"[sr]k_(?:live|test)_\w{10,}|whsec_\w{20,}",  # Stripe
    r"gh[pousr]_[A-Za-z\d]{20,}|github_pat_\w{20,}",
    r"gl(?:pat|rt|dt|ptt)-[\w-]{16,}(?:\.\w{2,}){0,2}",  # GitLab
    r"xox[a-z]-[\w-]{10,}|xapp-\d-[\w-]{10,}",  # Slack
    r"(?:AKIA|ASIA)[A-Z\d]{16,}",  # AWS
    r"AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}",  # Google
    r"(?:hf|npm|gsk|r8|shpat|shpss|dop_v1|lin_api|ntn|sbp)_[A-Za-z\d]{30,}",
    r"(?:xai|pplx|tvly)-(?:dev-)?[A-Za-z\d]{30,}|dckr_pat_[\w-]{20,}|lsv2_[a-z]{2}_\w{30,}",
    r"pypi-AgE[\w-]{30,}|hv[sb]\.[\w-]{24,}|dapi[a-f\d]{32}|AGE-SECRET-KEY-1[A-Z\d]{40,}",
    r"SG\.[\w-]{16,}+\.[\w-]{16,}",  # SendGrid
    r"\d{8,10}:AA[\w-]{30,}",  # Telegram
)
_ANY_KEY = "|".join(PROVIDER_KEYS)

PASSWORD_NAME = r"pass(?:word|wd|phrase|code)|(?<![a-z])pwd|(?<=[a-z]_)(?:pass|pw)"
_QUALIFIED_KEY = (
    r"(?:api|access|secret|private|account|auth|signing|encryption|license|master)[ _.-]?key(?:_base)?"
)
KEY_NAME = rf"{_QUALIFIED_KEY}|secret|token|credentials?"
_LOOKUP_KEYS = (
    "PRIMARY", "FOREIGN", "SORT", "PARTITION", "HASH", "RANGE", "CACHE", "ROUTING", "IDEMPOTENCY", "OBJECT",
    "PROJECT", "ISSUE", "PUBLIC", "PUBLISHABLE",
)  # fmt: skip
KEY_VARIABLE = rf"(?-i:(?<=[A-Z\d]){''.join(f'(?<!{kind})' for kind in _LOOKUP_KEYS)}_(?:KEY|PAT))"
"""The end of a name such as OPENAI_KEY, unless it is a key to look something up by."""


@dataclass(frozen=True)
class Form:
    kind: str
    hints: tuple[str, ...]
    """A text that has none of these, in lower case, needn't be searched."""
    source: str
    is_secret: Callable[[Candidate], bool]

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Its group `bare` or `quoted` is the value. Most texts have no hint, and so need none compiled."""
        return re.compile(self.source, re.IGNORECASE)


def _form(kind: str, hints: str, pattern: str, is_secret: Callable[[Candidate], bool]) -> Form:
    return Form(kind, tuple(hints.split()), pattern, is_secret)


def _password(pattern: str, is_secret: Callable[[Candidate], bool]) -> Form:
    return _form("password", "pass pw", pattern, is_secret)


def _token(pattern: str, is_secret: Callable[[Candidate], bool] = is_opaque) -> Form:
    return _form("token", "key secret token credential _pat", pattern, is_secret)


_QUOTED = (
    r"""\\?["'`“‘](?P<quoted>(?<=")(?:[^"\\\n]|\\[^"\n]|\\"(?![\s,}]|\Z)){1,500}+(?=\\?")"""
    r"""|(?<=')[^'\n]{1,500}+(?=')|(?<=[`“‘])[^`”’\n]{1,500}+(?=[`”’]))"""
)
_VALUE = rf"""(?:{_QUOTED}|["']?(?P<bare>[^\s"'`=]\S*+))"""
_PASSWORD = rf"(?:{PASSWORD_NAME})"
_KEY = rf"(?:{KEY_NAME})"
_NAME_END = r"""\\?["']?\]?\*{0,2}[ \t]{0,20}"""
_EQUALS = r"(?::=|=>|=)[ \t]{0,20}"
_COLON = r":\*{0,2}[ \t]{0,20}"
_OWNER = r"(?: (?:for|of|to|on|at)(?: [^\s,;]{1,60}+(?<![.!?])){1,5}?)?"
_CHANGED = r"(?:set|changed?|reset|updated?)"
_IS = rf" (?:(?:is|was|will be)(?: now| still)?(?: {_CHANGED} to)?|(?:has been )?{_CHANGED} to):? "
_OPTIONS = r"\b[^\n|;]{0,160}? "
_SURE_KEY = (
    rf"(?:{_QUALIFIED_KEY}"
    r"|(?:api|access|auth|bearer|refresh|client|app|jwt|signing|shared|webhook)[ _-]?(?:secret|token))"
)
"""Labels that always mean a credential. "Token" and "secret" alone are also said of names."""
_KEY_SETTING = rf"(?:{_SURE_KEY}|secret|credentials?|(?-i:_TOKEN))"
"""In a configuration, "secret" is sure too: people choose such values, so they can read like names."""
_ANNOTATION = r": ?[A-Za-z][\w.\[\]|, ]{0,60}?[\w\]] ?= ?(?:Secret\w{0,5}\()?(?=[\"'])"
_TAG = r"<[\w:.-]{0,40}?"
_ELEMENT = (
    r"(?: [\w:]{1,40}=[^<>]{0,300}+)?(?<!/)>\s{0,40}+(?:<!\[CDATA\[)?"
    r"(?P<quoted>[^<\n]{1,500}?)(?:\]\]>)?\s{0,40}+</"
)
_PAIRED_ELEMENT = rf"</(?:name|key)>\s{{0,80}}+<(?:value|string){_ELEMENT}"
_PAIRED_NAME = rf"""(?:name|key){_NAME_END}[:=] {{0,20}}\\?["']?[\w./:-]{{0,80}}?"""
_PAIRED_VALUE = (
    rf"""\\?["']?(?:[,\s]|\\n){{1,80}}+\\?["']?value{_NAME_END}[:=] {{0,20}}"""
    rf"(?:[|>]-?\s{{1,80}})?(?!null\b){_VALUE}"
)
_SQL_USER = r"\b(?:(?:create|alter) (?:user|role|login)|grant)\b[^;]{0,200}?\s"
_IDENTIFIED = r"identified (?:with \w{1,40} )?(?:by|as) (?:password )?"
_IDENTIFIED_IN_CAPITALS = rf"(?-i:(?=IDENTIFIED)){_IDENTIFIED}(?!password\b|random\b){_VALUE}"
_PARAMETER = r"""=(?P<bare>[^\s&#"']+)"""
_WEBHOOK = r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<bare>[\w/-]{20,})"
_HEADER = r"""authorization["']?[:=] ?["']?(?:bearer|basic|token) (?P<bare>[\w.~+/=-]{6,})"""
_URL_PASSWORD = r"://[^\s:/@]{0,200}+:(?!\d{1,5}[,;?#])(?P<bare>[^\s/]{1,300})@(?=[\w\[])"
_CURL_PASSWORD = rf"""\bcurl{_OPTIONS}(?:-u|--user) ["']?[^\s:]{{1,100}}:(?P<bare>[^\s"']+)"""

FORMS = (
    _form("api_key", "- _ . : akia asia aiza dapi", rf"(?a-i:(?<![A-Za-z\d-])(?P<bare>{_ANY_KEY}))", always),
    _form("jwt", "eyj", r"(?<![\w-])(?P<bare>(?-i:eyJ)[\w-]{8,}+\.[\w-]{2,}+(?:\.[\w-]*+){1,3})", always),
    _form("token", "hooks", _WEBHOOK, always),
    _form("token", "authorization", _HEADER, is_literal),
    _form("token", "bearer", r"\bbearer (?P<bare>[\w.~+/=-]+)", is_opaque),
    _form("token", "=", rf"[?&](?:\w{{0,30}}?{_KEY}|key|sig|[\w-]{{0,10}}signature){_PARAMETER}", is_opaque),
    _form("password", "://", _URL_PASSWORD, is_literal),
    _password(rf"[?&]{_PASSWORD}{_PARAMETER}", is_literal),
    _password(rf"{_PASSWORD}{_NAME_END}{_EQUALS}{_VALUE}", is_assigned),
    _password(rf"{_PASSWORD}{_OWNER}{_NAME_END}{_COLON}{_VALUE}", is_labelled),
    _password(rf"{_PASSWORD}{_ANNOTATION}{_VALUE}", is_quoted),
    _password(rf"{_TAG}{_PASSWORD}{_ELEMENT}", is_literal),
    _password(rf"{_PASSWORD}{_PAIRED_ELEMENT}", is_literal),
    _password(rf"{_PAIRED_NAME}{_PASSWORD}{_PAIRED_VALUE}", is_assigned),
    _password(rf"{_SQL_USER}password (?='){_VALUE}", is_quoted),
    _form("password", "identified", rf"{_SQL_USER}{_IDENTIFIED}(?='){_VALUE}", is_quoted),
    _form("password", "identified", rf"{_SQL_USER}{_IDENTIFIED_IN_CAPITALS}", is_literal),
    _form("password", "identified", _IDENTIFIED_IN_CAPITALS, is_quoted),
    _password(rf"{_PASSWORD}{_OWNER}{_IS}{_VALUE}", is_told),
    _password(rf"\b{_CHANGED}(?: \w{{1,20}}){{0,3}} {_PASSWORD}{_OWNER} to {_VALUE}", is_told),
    _password(rf"--(?:[a-z]{{1,20}}-)?(?:{PASSWORD_NAME}|pass|requirepass) (?!-){_VALUE}", is_argument),
    _password(rf"\b(?:password|passphrase|requirepass)(?:['’]s)? {_VALUE}", is_unlike_a_word),
    _form(
        "password", "mysql mariadb", rf"\b(?:mysql\w{{0,5}}|mariadb){_OPTIONS}(?-i:-p){_VALUE}", is_literal
    ),
    _form("password", "sshpass", rf"\bsshpass -p ?{_VALUE}", is_literal),
    _form("password", "docker", rf"\bdocker login{_OPTIONS}-p {_VALUE}", is_literal),
    _form("password", "redis-cli", rf"\bredis-cli{_OPTIONS}-a {_VALUE}", is_literal),
    _form("password", "curl", _CURL_PASSWORD, is_literal),
    _token(rf"(?:(?-i:_TOKEN|SECRET)|(?:api|secret|access)_?key|{KEY_VARIABLE})={_VALUE}", is_assigned_key),
    _token(rf"{_KEY_SETTING}{_NAME_END}(?:{_EQUALS}|{_COLON}){_VALUE}"),
    _token(rf"(?:token{_NAME_END}{_EQUALS}|(?-i:TOKEN){_NAME_END}{_COLON}){_VALUE}"),
    _token(rf"(?:token|{KEY_VARIABLE}){_NAME_END}(?:{_EQUALS}|{_COLON}){_VALUE}", is_random),
    _token(rf"{_SURE_KEY}{_OWNER}{_IS}{_VALUE}"),
    _token(rf"(?:{_KEY}|{KEY_VARIABLE}){_OWNER}{_IS}{_VALUE}", is_random),
    _token(rf"{_KEY}{_ANNOTATION}{_VALUE}"),
    _form("token", "</", rf"{_TAG}{_KEY_SETTING}{_ELEMENT}", is_assigned_key),
    _form("token", "</", rf"{_TAG}token{_ELEMENT}", is_random),
    _form("token", "</name </key", rf"(?:{_KEY_SETTING}|{KEY_VARIABLE}){_PAIRED_ELEMENT}", is_assigned_key),
    _token(rf"{_PAIRED_NAME}(?:{_KEY_SETTING}|{KEY_VARIABLE}){_PAIRED_VALUE}", is_assigned_key),
    _token(rf"token{_PAIRED_VALUE}", is_random),
    _token(rf"(?:--[a-z-]{{0,30}}?{_KEY}|(?:api|access|secret|auth)[ _](?:key|token)) (?!-){_VALUE}"),
    _token(rf"\btoken {_VALUE}", is_long_and_random),
)
