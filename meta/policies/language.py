"""The policy language in brief, for a language model or an agent that writes in it."""

LANGUAGE = """\
CEL, with the macros has, all, exists, exists_one, filter, map and cel.bind(name, value, body), and the
standard size, contains, startsWith, endsWith, matches (RE2; "(?i)" ignores case), timestamp, duration,
getHours, getDayOfWeek (0 is Sunday) and their kin. Every number is a double. For `%`, use mod(a, b).

Variables
tool, args: the call. For a sentence or a bare command, tool is "" and args is {}.
text: the sentence or command, or all the text in the arguments.
commands: each shell command that would run, through chains and wrappers: {program, subcommand, words (its
  operands), flags (as written, split and in their long forms: "-rf", "-r", "--force"), line, folder}.
writes, reads: paths, from file tools, patches and the shell. They may be absolute, so match them with
  changes() or within().
added, removed: the text put into files, or taken out. added_code: added, without comments.
message: a commit's or a pull request's message. branch: the current branch, or "" if it is unknown.
now: a timestamp in the user's zone. said: the user's last three turns.
history: the session's calls, oldest first, each with the variables above, result (parsed if JSON), ok, at.

Earlier calls
calls(tool), calls(tool, "24h"): successful calls in the session, or in all sessions within a span
  (s, m, h, d, w, or "today"). tool may be a list.
last_call(tool), last_call(tool, {"order_id": args.order_id}): the latest such call in the session, or null.
since_edit(), since_edit("src/"): the session's calls after the last change to a file.
edited(), edited("*.proto", ...): whether the session has changed such a file.
An earlier call c also takes c.runs(...), c.changes(...) and c.adds(...).

Commands and files (coding agents have Bash {command}, Edit {file_path, old_string, new_string},
Write {file_path, content} and Read {file_path}; test them with these, never by the tool's name)
runs("git push --force"): a command has that program, and at least those operands and flags. runs("--flag").
  Options: runs("uv run", {"lacking": ["--frozen"]}), {"with": ["main"]}, {"without": ["/tmp/"]},
  {"sparing": ["git push --force-with-lease"]}.
changes(pattern), opens(pattern) (reads or changes), commits(pattern), changes_outside([patterns]),
  within(path, pattern). A pattern is a file, a folder or a glob, and a relative one may start at any folder.
adds("console.log", {"in": ["src/"], "sparing": [...]}): an edit adds that literal, outside comments.
in_message(words): the commit's or pull request's message has them.

Remembered facts (aliases count)
is_a(name, kind): a current fact about the name says so: is_a(args.customer, "competitor").
related(name, relation): the names or values that such facts give. facts(name): their sentences.
names_in(text): the known names in a text or an email address.

Others
get(map, "a.b", default); values("amount"): those of an argument at any depth; number(text): its first number;
date(text): a timestamp, from ISO or plain words; same_day(a, b); sum, min, max, abs, last, distinct, join,
split, trim, lowerAscii, upperAscii.
during("Fridays after 3pm"), outside("Monday to Friday 9am to 5pm"): at the time the call states, else now.
approved(): an argument such as approved_by, or an earlier approval call, shows an approval.
unsure(): true, and makes the breach a warning. judged(): a small model finds that the action breaks the rule.

An example is a call, {"tool": ..., "args": {...}}, which may also have
"history": [{"tool": ..., "args": {...}, "result": ..., "ok": true}], "said": [turns], "now": an ISO time, and
"facts": [[subject, relation, object]], which count beside the remembered ones.
"""
