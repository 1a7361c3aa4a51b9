"""Fit the token estimator's prices, or check them, against ctok (Claude 4.8) and o200k.

    calibrate_tokens.py fit --tight NOTES... --safe TEXT...
    calibrate_tokens.py check TEXT...

Each path is one kind of text: a UTF-8 file, or a folder of Markdown. Both commands add generated
text (hashes, tables, odd whitespace and so on), from different seeds. Needs Python 3.12 with
ctok, toktok-rs, numpy and scipy, and `src` on PYTHONPATH.
"""

import argparse
import base64
import json
import math
import random
import string
import unicodedata
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, product
from pathlib import Path
from urllib.parse import quote

import ctok
import numpy as np
import toktok
from scipy import optimize, sparse

from vault_librarian.context.tokens import (
    PRICES_FILE,
    UNITS_PER_TOKEN,
    UTF8_RANGES,
    count_tokens,
    words,
)

MARGIN = 1.055  # on top of the fit, for text unlike any it saw; common words need none
LETTER_MARGIN = 1.15  # how an unfamiliar word splits is the least predictable
MARK_MARGIN = 1.09  # punctuation varies most, and code repeats the same few runs of it
UNDERCOUNT_PENALTY = 600  # how much worse it is to be low than high
TIGHT_WEIGHT = 20  # how much more an overcount matters in the --tight texts
PRIOR_WEIGHT = 0.003  # holds rare pairs near their price in isolation
WORD_COUNT = 7000
MIN_CLASS_USES = 1500
WINDOW_BYTES = 400
MIN_REPLY_TOKENS = 300
HEADINGS = (
    "# Context for today\n",
    "## Instructions\n",
    "## Action Items\n",
    "## Key Decisions\n",
    "## Related notes\n",
)
# Frequent enough, in enough languages, for each to have a class to itself.
OWN_CLASS = string.ascii_lowercase + string.punctuation + " \t\n\rабвгдежзийклмнопрстухчыья"
# Claude splits a word at any of these that has no precomposed form.
ACCENTS = "".join(map(chr, range(0x300, 0x340)))
FRAME = ctok.token_count("a", "4.8") - 1


@dataclass(frozen=True)
class Corpus:
    name: str
    lines: list[str]
    weight: float = 1


def claude_count(text: str) -> int:
    # The full stop keeps trailing newlines from vanishing into the message's frame.
    return int(ctok.token_count(text + ".", "4.8")) - FRAME - 1


def o200k_count(text: str) -> int:
    return int(toktok.batch_count([text], "o200k_base")[0])


@cache
def true_count(text: str) -> int:
    return max(claude_count(text), o200k_count(text))


def added_by(text: str, before: str) -> int:
    """Count the tokens that a text adds to what comes before it."""
    return true_count(f"\n{before}{text}\n") - true_count(f"\n{before}\n")


def read(path: Path, weight: float = 1) -> Corpus:
    files = sorted(path.rglob("*.md")) if path.is_dir() else [path]
    text = "\n".join(file.read_text(encoding="utf-8") for file in files)
    return Corpus(path.stem, [line + "\n" for line in text.split("\n")], weight)


def generate(seed: int) -> Iterator[Corpus]:
    """Make the kinds of text that notes hold and prose does not."""
    rng = random.Random(seed)
    number = rng.randrange

    def run(alphabet: Sequence[str], longest: int) -> str:
        return "".join(rng.choices(alphabet, k=rng.randint(1, longest)))

    def phrase(alphabet: Sequence[str], longest: int = 10, gap: str = " ") -> str:
        return gap.join(run(alphabet, longest) for _ in range(8))

    def span(start: int, stop: int) -> list[str]:
        return [chr(point) for point in range(start, stop)]

    def date() -> str:
        return f"{number(1990, 2040)}-{number(1, 13):02}-{number(1, 29):02}"

    lower, upper = string.ascii_lowercase, string.ascii_uppercase
    latex = r"\frac{a}{b} \sum_{i=1}^{n} x_i^2 \alpha \int_0^\infty \mathbb{R} \left( \right) = + &"
    kinds: dict[str, Callable[[], str]] = {
        "hex": lambda: rng.randbytes(20).hex(),
        "upper-hex": lambda: rng.randbytes(20).hex(":").upper(),
        "uuid": lambda: f"- {uuid.UUID(bytes=rng.randbytes(16))}",
        "base64": lambda: base64.b64encode(rng.randbytes(57)).decode(),
        "url": lambda: f"https://{run(lower, 9)}.example/{phrase(lower + string.digits, 6, '/')}",
        "escapes": lambda: "%" + rng.randbytes(20).hex("%").upper(),
        "lower": lambda: phrase(lower),
        "long-lower": lambda: run(lower, 200),
        "upper": lambda: phrase(upper),
        "long-upper": lambda: run(upper, 200),
        "title": lambda: phrase(lower, 5).title(),
        "mixed-case": lambda: phrase(lower + upper),
        "dna": lambda: run("ACGT", 80) if number(2) else run("acgt", 80),
        "printable": lambda: run(string.printable, 80),
        "punctuation": lambda: phrase(string.punctuation, 6),
        "long-punctuation": lambda: run(string.punctuation, 80),
        "digits": lambda: phrase(string.digits, 12),
        "csv": lambda: phrase(string.digits, 4, rng.choice(",;\t.")),
        "table": lambda: f"| {phrase(string.digits + 'x-', 3, ' | ')} |",
        "rule": lambda: f"|:{phrase('-', 9, rng.choice(['|', ':|', '|:', ':|:', ' | ']))}:|",
        "prices": lambda: f"| {run(lower, 6).title()} | {number(999)} | ${number(9999) / 100} |",
        "json": lambda: f'{" " * number(9)}"{run(lower, 6)}": "{run(lower + upper, 4)}",',
        "outline": lambda: f"{' ' * number(13)}- {run(lower, 4)}: {number(99)}",
        "latex": lambda: f"$${phrase(latex.split(), 2)}$$",
        "bullets": lambda: f"- **{number(24):02}:{number(60):02}** [[{date()}]] #{run(lower, 6)}",
        "tasks": lambda: f"- [ ] [[{run(lower, 8).title()}]] 📅 {date()} ^{run(lower, 6)}",
        "whitespace": lambda: run(" \t\n\r", 30) + run(lower, 2),
        "odd-whitespace": lambda: phrase(" \t\v\f\xa0\u2003\u200b\u3000\ufeff", 4, "a"),
        "crlf": lambda: run(lower, 2) + "\r",
        "controls": lambda: run(span(0, 32), 40),
        "emoji": lambda: phrase(span(0x1F300, 0x1FAFF), 3),
        "emoji-sequences": lambda: phrase(["👩‍💻", "❤️", "👍🏽", "🇫🇮", "✅", "⚠️", "1️⃣"], 2),
        "symbols": lambda: phrase(span(0x2010, 0x2800), 2),
        "accents": lambda: phrase([*lower, *span(0xC0, 0x180), *span(0x300, 0x310)]),
        "han": lambda: run(span(0x4E00, 0xA000), 40),
        "hangul": lambda: phrase(span(0xAC00, 0xD7A4), 4),
        "any-script": lambda: phrase(span(start := number(0x80, 0x3400), start + 32), 6),
        "astral": lambda: phrase(span(start := number(0x10000, 0x20000), start + 32), 6),
    }
    for name, line in kinds.items():
        yield Corpus(f"generated-{name}", [line() + "\n" for _ in range(500)], weight=0.2)
    # One character over and over gives errors no chance to cancel.
    for point, character in enumerate(string.printable):
        lines = [character * 600 + "\n", f"{character} " * 300 + "\n", *[character + "\n"] * 300]
        yield Corpus(f"repeated-{point}", lines, weight=0.02)


def recast(corpus: Corpus) -> Iterator[Corpus]:
    """Yield the start of a text in other forms that notes give to words."""
    forms: dict[str, Callable[[str], str]] = {
        "capitals": str.upper,
        "decomposed": lambda line: unicodedata.normalize("NFD", line),
        "escaped": lambda line: quote(line[:24]).lower() + "\n",
        "listed": lambda line: "\n".join(line.split()[:12]) + "\n",
        "linked": lambda line: " ".join(f"[[{word}]]" for word in line.split()[:6]) + "\n",
        "tabled": lambda line: f"| {' | '.join(line.split()[:8])} |\n",
    }
    for name, form in forms.items():
        yield Corpus(f"{corpus.name}-{name}", list(map(form, corpus.lines[:12])), weight=0.1)


def windows(lines: Iterable[str], size: Callable[[str], int], least: int) -> Iterator[list[str]]:
    """Group consecutive lines until their sizes add up to `least`."""
    window: list[str] = []
    total = 0
    for line in lines:
        window.append(line)
        total += size(line)
        if total >= least:
            yield window
            window, total = [], 0


def utf8_length(text: str) -> int:
    return len(text.encode())


def choose_classes(corpora: list[Corpus]) -> list[str]:
    """Group characters by script, kind and cost. The first four classes list none."""
    uses = Counter("".join(line for corpus in corpora for line in corpus.lines))
    groups: dict[object, str] = defaultdict(str)
    for character in map(chr, [*range(0xD800), *range(0xF900, 0x10000), *range(0x1D15E, 0x1D1C1)]):
        kind = unicodedata.category(character)
        if character in OWN_CLASS:
            groups[character] += character
        elif utf8_length(unicodedata.normalize("NFC", character)) > utf8_length(character):
            groups["grows when normalized"] += character
        elif character in ACCENTS:
            groups["accents"] += character
        elif uses[character] >= 3 and kind != "Cc":
            script = unicodedata.name(character, "?").split()[0] if kind[0] in "LM" else ""
            cost = round(true_count(character * 6) / 6 - 0.1)
            if kind[0] == "L" and cost >= utf8_length(character) > 1:
                continue  # spelled out byte by byte, like an unlisted letter
            vowel = character in "AEIOU"
            case = kind if kind[0] in "LM" else kind[0]
            groups[character.isascii(), vowel, script, case, max(cost, 1)] += character
    return [""] * len(UTF8_RANGES) + [
        group
        for key, group in groups.items()
        if isinstance(key, str) or sum(uses[character] for character in group) >= MIN_CLASS_USES
    ]


def choose_words(corpora: list[Corpus]) -> list[str]:
    """Pick the most used words, leaving out any that is peculiar to a few texts."""
    uses: dict[bytes, float] = defaultdict(float)
    spread: Counter[bytes] = Counter()
    for corpus in corpora:
        if corpus.weight >= 1:
            found = Counter(words("".join(corpus.lines)))
            spread.update(found.keys())
            for word, times in found.items():
                uses[word] += corpus.weight * times**0.8 * len(word.decode())
    ranked = (word.decode() for word in sorted(uses, key=lambda w: -uses[w]) if spread[word] >= 3)
    return [word for word in ranked if word.isalpha() and len(word) > 1][:WORD_COUNT]


def price_in_isolation(classes: list[str]) -> np.ndarray:
    """Measure each pair of classes with no word around it: the price until text shows better."""
    rng = random.Random(0)
    members = ["\x01\x1b", "ԱϢߊ", "ᎠᚠꙀ⨁", "𐌰𝔸🦩", *classes[len(UTF8_RANGES) :]]
    return np.array(
        [
            max(1, *(added_by(rng.choice(second), rng.choice(first)) for _ in range(2)))
            for first in members
            for second in members
        ],
        dtype=float,
    )


def lowest_prices(classes: list[str]) -> np.ndarray:
    """Keep the fit from lowering prices that its texts say too little about."""
    unlisted = len(UTF8_RANGES)
    floor = np.zeros((len(classes), len(classes)))
    floor[:, :unlisted] = [1, 2, 3, 4]
    # Claude also spends a token on each end of a word that it has to spell out.
    floor[unlisted:, 1:3] += 1
    floor[1:3, unlisted:] = 1
    floor[1:3, classes.index("\n")] = 2
    floor[:, classes.index(ACCENTS)] = 3
    # A mark that ends a word is nearly always a token of its own; this is on top of a space.
    letters = [classes.index(letter) for letter in string.ascii_lowercase]
    marks = [classes.index(mark) for mark in string.punctuation + "\t\n" if mark != "'"]
    floor[np.ix_(letters, marks)] = 0.7
    return floor


def tie_to_spaces(classes: list[str]) -> sparse.csr_array:
    """Map fitted values to prices, so that no edge of a word is cheaper than at a space.

    A discount is what a word saves between spaces. With cheaper edges, as in "(web)", it could
    take away more than the word had cost.
    """
    size, space = len(classes), classes.index(" ")
    letters = [n for n, group in enumerate(classes) if group[:1].isalpha()]
    marks = [classes.index(mark) for mark in string.punctuation + "\t\n\r"]
    ties = sparse.eye_array(size**2, format="lil")
    for letter, mark in product(letters, marks):
        ties[letter * size + mark, letter * size + space] = 1
        ties[mark * size + letter, space * size + letter] = 1
    return ties.tocsr()


def tally(rows: Iterable[Iterable[int]], width: int) -> sparse.csr_array:
    """Count how often each column's number occurs in each row."""
    found = [np.unique(np.fromiter(row, np.int32), return_counts=True) for row in rows]
    columns, counts = (np.concatenate(part) for part in zip(*found, strict=True))
    starts = np.cumsum([0, *(len(row) for row, _ in found)])
    return sparse.csr_array((counts.astype(float), columns, starts), shape=(len(found), width))


def fit(corpora: list[Corpus]) -> None:
    """Find the pair prices by least squares, with a steep penalty for any window counted low."""
    classes, vocabulary = choose_classes(corpora), choose_words(corpora)
    size = len(classes)
    class_of = {character: n for n, group in enumerate(classes) for character in group}
    word_number = {word.encode(): n for n, word in enumerate(vocabulary)}

    def pairs(text: str) -> list[int]:
        numbers = [class_of.get(c) or utf8_length(c) - 1 for c in text]
        return [first * size + second for first, second in pairwise(numbers)]

    texts, weights = [], []
    for corpus in corpora:
        for window in windows(corpus.lines, utf8_length, WINDOW_BYTES):
            texts.append("".join(window))
            weights.append(corpus.weight)
    print(f"{size} classes, {len(vocabulary)} words, {len(texts)} windows")
    weight = np.array(weights)
    truth = np.array([true_count(text) for text in texts])
    text_pairs = tally((pairs("\n" + text) for text in texts), size**2)
    text_words = tally(
        ([word_number[w] for w in words(text) if w in word_number] for text in texts),
        len(vocabulary),
    )
    word_pairs = tally((pairs(f" {word} ") for word in vocabulary), size**2)
    # Among other words, and in whichever tokenizer finds it dearer.
    word_truth = np.array([true_count(f"a {word} a") - true_count("a a") for word in vocabulary])
    prior = price_in_isolation(classes)
    ties = tie_to_spaces(classes)
    # Frequent pairs take smaller steps, without which the search crawls.
    step = 1 / np.sqrt((text_pairs @ ties).power(2).T @ (10 / truth**2) + PRIOR_WEIGHT)

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        price = ties @ (scaled * step)
        discount = np.maximum(word_pairs @ price - word_truth, 0)
        error = (text_pairs @ price - text_words @ discount) / truth - 1
        penalty = np.where(error < 0, UNDERCOUNT_PENALTY, weight)
        slope = penalty * error / truth
        gradient = text_pairs.T @ slope - word_pairs.T @ ((text_words.T @ slope) * (discount > 0))
        gradient += PRIOR_WEIGHT * (price - prior)
        total = (penalty * error**2).sum() + PRIOR_WEIGHT * ((price - prior) ** 2).sum()
        return total / 2, (ties.T @ gradient) * step

    bounds = optimize.Bounds(lowest_prices(classes).ravel() / step, 9 / step)
    best = optimize.minimize(loss, prior / step, jac=True, bounds=bounds, options={"maxiter": 1500})
    margins = list(map(margin_for, classes))
    price = ties @ (best.x * step) * np.tile(margins, size)
    price = np.ceil(price * UNITS_PER_TOKEN).astype(int)
    discount = word_pairs @ price - word_truth * UNITS_PER_TOKEN
    save(classes, price.reshape(size, size), dict(zip(vocabulary, discount, strict=True)))


def margin_for(group: str) -> float:
    if group in set(string.punctuation):
        return MARK_MARGIN
    in_words = sum(unicodedata.category(one)[0] in "LM" and one < "\u2e80" for one in group)
    return LETTER_MARGIN if 2 * in_words > len(group) else MARGIN


def save(classes: list[str], price: np.ndarray, discounts: dict[str, float]) -> None:
    groups: dict[int, list[str]] = defaultdict(list)
    for word in sorted(discounts):
        if discounts[word] >= 1:
            groups[math.floor(discounts[word])].append(word)
    after_newline = price[classes.index("\n")]
    data = {
        "classes": [
            {
                "characters": characters,
                "next": bytes(row.tolist()).hex(),
                "open_end": max(0, int((row - after_newline).max())),
            }
            for characters, row in zip(classes, price, strict=True)
        ],
        "discounts": {units: " ".join(groups[units]) for units in sorted(groups)},
    }
    PRICES_FILE.write_text(json.dumps(data, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def check(corpora: list[Corpus]) -> int:
    """Print true count / estimate for the smallest replies, and return how many were low."""
    print(f"{'text':36} replies  median  highest  at once")
    body = MIN_REPLY_TOKENS - sum(map(count_tokens, HEADINGS))
    total = low = low_at_once = 0
    for corpus in corpora:
        replies = [[*HEADINGS, *lines] for lines in windows(corpus.lines, count_tokens, body)]
        if not replies:
            continue
        texts = ["".join(pieces) for pieces in replies]
        summed = np.array([sum(map(count_tokens, pieces)) for pieces in replies])
        # Counted at once, a reply gains nothing from rounding up: the worst case.
        at_once = np.array([count_tokens(text) for text in texts])
        claude = np.array([claude_count(text) for text in texts])
        truth = np.maximum(claude, [o200k_count(text) for text in texts])
        ratios = np.median(claude / summed), max(truth / summed), max(truth / at_once)
        print(f"{corpus.name:36} {len(replies):7}", *(f"{ratio:8.3f}" for ratio in ratios))
        total += len(replies)
        low += sum(truth > summed)
        low_at_once += sum(truth > at_once)
    print(f"Of {total} replies, {low} were low summed by line, and {low_at_once} counted at once")
    return low


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit or check the token estimator's prices.")
    commands = parser.add_subparsers(dest="command", required=True)
    fitting = commands.add_parser("fit", help="rewrite the prices file")
    fitting.add_argument("--tight", type=Path, nargs="+", required=True, help="typical notes")
    fitting.add_argument("--safe", type=Path, nargs="+", required=True, help="all other text")
    commands.add_parser("check", help="measure").add_argument("paths", type=Path, nargs="+")
    arguments = parser.parse_args()
    if arguments.command == "fit":
        corpora = [read(path, TIGHT_WEIGHT) for path in arguments.tight]
        corpora += map(read, arguments.safe)
        fit([*corpora, *(new for old in corpora for new in recast(old)), *generate(seed=1)])
    elif check([*map(read, arguments.paths), *generate(seed=2)]):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
