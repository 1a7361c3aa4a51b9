"""The one list of secret formats. It refuses a write, masks a reply and feeds `review`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain

from ..errors import RefusedError

MASK = "(secret left out)"

_GAP = r"(?:[\s>]|\\n|<br ?/?>|[-*] )++"  # between the lines of a key
# Each format is what it is called, what it starts with, and what follows. Where that has a group,
# the group alone is secret.
_FORMATS = (
    (
        "a private key",
        "-----BEGIN ",
        rf"[A-Z0-9 ]{{0,30}}PRIVATE KEY(?: BLOCK)?-----(?:{_GAP}[\w-]+: [^\n\\]*)*"
        rf"(?:{_GAP}[A-Za-z0-9+/=]{{20,}})*+"
        rf"(?:(?:{_GAP}[A-Za-z0-9+/=]++){{0,2}}{_GAP}-----END [A-Z0-9 ]+-----)?",
    ),
    ("an age key", "AGE-SECRET-KEY-1", r"\w{58}"),
    ("an Anthropic API key", "sk-ant-", r"[a-z]+\d*-[\w-]{20,}"),
    ("an OpenAI-style API key", "sk-", r"(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|[A-Za-z0-9]{32,}"),
    ("an AWS access key", "AKIA|ASIA", r"[A-Z0-9]{16}\b"),
    (
        "an AWS secret key",
        "aws_secret_access_key|AWS_SECRET_ACCESS_KEY|SecretAccessKey",
        r"[\"']? *[=:] *[\"']?([A-Za-z0-9/+]{40})",
    ),
    ("a GitHub token", "ghp_|gho_|ghu_|ghs_|ghr_", r"[A-Za-z0-9]{36,}"),
    ("a GitHub token", "github_pat_", r"\w{40,}"),
    ("a GitLab token", "glpat-", r"[\w-]{20,}"),
    ("a Google API key", "AIza", r"[\w-]{35}"),
    ("a Google API key", "GOCSPX-", r"[\w-]{28}"),
    ("a Slack token", "xox", r"[abeprs]-\d[\w-]{15,}"),
    ("a Slack token", "hooks.slack.com/services/", r"T\w+/B\w+/\w{20,}"),
    ("a Stripe key", "sk_|rk_", r"(?:live|test)_[A-Za-z0-9]{20,}"),
    ("a Stripe key", "whsec_", r"[A-Za-z0-9]{32,}"),
    ("a Hugging Face token", "hf_", r"[A-Za-z0-9]{34,}"),
    ("a package registry token", "npm_", r"[A-Za-z0-9]{36}"),
    ("a package registry token", "pypi-AgE", r"[\w-]{50,}"),
    ("a SendGrid key", "SG.", r"[\w-]{22}\.[\w-]{43}"),
    ("a Groq or xAI key", "gsk_|xai-", r"[A-Za-z0-9]{48,}"),
    ("a signed web token", "eyJ", r"[\w-]{10,999}\.eyJ[\w-]{10,9999}\.[\w-]{20,}"),
    ("a Vault Librarian token", "vlt_", r"[\w-]{43}"),
    (
        "a password in a URL",
        "://",
        r"[^\s/:?#\[\]<>\"`]{0,200}:(?!\d{1,5}[/?#,;)])([^\s\"`]{1,200})@(?=[^\s@])",
    ),
    ("a password in a URL", "?password=|&password=", r"([^\s&\"'`)]{4,200})"),
)
_STARTS = [(start, row) for row, form in enumerate(_FORMATS) for start in form[1].split("|")]
# What stands for a password, and is none: `$DB_PASS`, `<password>`, `{{ key }}`, `****`.
_PLACEHOLDER = (
    r"\$[A-Z_][A-Z\d_]*|\$\w*(?:pass|pwd|secret)\w*|%s|%[A-Z_]+%|[$%#]?[{(<\[].*[})>\]]s?|[*xX.…•]+"
)


def find_secrets(text: str) -> Iterator[tuple[str, str]]:
    """What each secret is, and its text."""
    return ((what, text[start:end]) for start, end, what in _spans(text))


def without_secrets(text: str) -> str:
    """The text with each secret masked, line for line."""
    parts, done = [], 0
    for start, end, _ in _spans(text):
        parts += [text[done:start], re.sub(r"[^\s>][^\r\n]*", MASK, text[start:end])]
        done = end
    return "".join([*parts, text[done:]])


def behind_masks(change: Callable[[str], str], saved: str) -> str:
    """The text after a change to its masked form, with each secret back where its mask stayed.

    A mask is known by its line, so only one line with masks can be reworded at a time.
    """
    if (masked := without_secrets(saved)) == saved:
        return change(saved)
    hidden, places, new = defaultdict(list), defaultdict(list), change(masked).split("\n")
    for shown, line in zip(masked.split("\n"), saved.split("\n"), strict=True):
        pattern = "(.+)".join(map(re.escape, shown.split(MASK)))
        if MASK in shown and (found := re.fullmatch(pattern, line)):
            hidden[shown.strip()].append(found.groups())
    for at, line in enumerate(new):
        if MASK in line:
            places[line.strip()].append(at)
    gone, added = list(hidden.keys() - places.keys()), list(places.keys() - hidden.keys())
    if len(gone) == len(added) == 1 and gone[0].count(MASK) == added[0].count(MASK):
        places[gone.pop()] = places[added.pop()]
    if (gone and added) or any(len(places[one]) not in (0, len(hidden[one])) for one in hidden):
        raise RefusedError(
            f"Nothing was written: {MASK} stands for a secret, which that edit could overwrite. "
            "Leave such lines as they are, or change one at a time."
        )
    for shown, lines in hidden.items():
        for at, secrets in zip(places[shown], lines, strict=False):
            parts = zip(new[at].split(MASK), (*secrets, ""), strict=True)
            new[at] = "".join(chain.from_iterable(parts))
    return "\n".join(new)


def _spans(text: str) -> Iterator[tuple[int, int, str]]:
    """Where each secret is, and what. A plain search for its start spares most texts a regex."""
    found = []
    plain = text if text.isascii() else text.encode("ascii", "ignore").decode()  # soon searched
    for start, row in _STARTS:
        if start[-1] in plain and start in plain and (start != "://" or "@" in plain):
            for match in _pattern(start, row).finditer(text):
                at, end = match.span(match.lastindex or 0)
                is_placeholder = re.fullmatch(_PLACEHOLDER, text[at:end].replace("\\", ""))
                if not (is_placeholder or text.startswith(MASK, at)):
                    found.append((at, end, _FORMATS[row][0]))
    done = 0
    for span in sorted(found, key=lambda span: (span[0], -span[1])):
        if span[0] >= done:
            yield span
            done = span[1]


@cache
def _pattern(start: str, row: int) -> re.Pattern[str]:
    """A format's regex. It has to start a word, which may follow an escape in a string or URL."""
    lead = re.escape(start)
    boundary = (
        rf"(?:(?<![A-Za-z0-9]{lead})|(?<=\\[nt]{lead})|(?<=%[0-9A-F]{{2}}{lead}))"
        if start[0].isalpha()
        else ""
    )
    return re.compile(f"{lead}{boundary}(?:{_FORMATS[row][2]})", re.ASCII)
