"""Estimate how many tokens a model will count in a text, erring high.

Claude's tokenizer is unpublished, so a budget has to rest on an estimate. Each character is
priced by its class and the class of the one before it, dearly enough for any language. Common
words then earn a discount, which brings familiar text close to its true count.

`benchmarks/calibrate_tokens.py` fits the prices; `docs/measurements.md` says how well they hold.
"""

import json
import sys
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

PRICES_FILE = Path(__file__).with_name("token_prices.json")

# Prices are whole 24ths of a token, so that each fits in a byte and sums are exact.
UNITS_PER_TOKEN = 24

# A character that no class lists falls into class 0, 1, 2 or 3 by its length in UTF-8.
UTF8_RANGES = (
    range(0x80),
    range(0x80, 0x800),
    range(0x800, 0x10000),
    range(0x10000, sys.maxunicode + 1),
)

# Digits and non-ASCII bytes stay, so that no word is found inside "3be7" or "théâtre".
_BLANK_PUNCTUATION = bytes(b if b > 127 or chr(b).isalnum() else ord(" ") for b in range(256))


def count_tokens(text: str) -> int:
    """Return an estimate meant to be no lower than Claude's count, or o200k's.

    The counts of a text's pieces never add up to less than the count of the whole. Pieces that
    end in a newline waste the least.
    """
    if not text:
        return 0
    prices = load_prices()
    units = prices.of_characters(text) - sum(map(prices.discounts.get, words(text), repeat(0)))
    if not text.endswith("\n"):
        # Whatever comes next is priced as if it began a line, and may cost more here.
        units += prices.open_ends[prices.classes[ord(text[-1])]]
    return -(-units // UNITS_PER_TOKEN)


def words(text: str) -> list[bytes]:
    """Split a text into words. One at either end may be cut short, so a 0 bars its discount."""
    return f"0{text}0".encode(errors="replace").translate(_BLANK_PUNCTUATION).split()


class Prices(NamedTuple):
    """The fitted tables, laid out so that counting needs no loop in Python."""

    classes: bytearray  # by code point
    pairs: bytearray  # by the classes of two neighbours, read as one 16-bit number
    open_ends: bytes  # by the class of a text's last character
    discounts: dict[bytes, int]  # by word

    def of_characters(self, text: str) -> int:
        """Add up the price of each character, taking the first to begin a line."""
        line = f"\n{text}".translate(self.classes).encode("latin-1")
        neighbours = bytearray(2 * len(text))
        neighbours[0::2], neighbours[1::2] = line[:-1], line[1:]
        return sum(map(self.pairs.__getitem__, memoryview(neighbours).cast("H")))


@cache
def load_prices() -> Prices:
    data = json.loads(PRICES_FILE.read_bytes())
    classes = bytearray()
    for number, span in enumerate(UTF8_RANGES):
        classes = classes.ljust(span.stop, bytes([number]))
    pairs = bytearray(256 * 256)
    for number, entry in enumerate(data["classes"]):
        for character in entry["characters"]:
            classes[ord(character)] = number
        row = bytes.fromhex(entry["next"])
        start, step = (number, 256) if sys.byteorder == "little" else (number * 256, 1)
        pairs[start : start + step * len(row) : step] = row
    groups = ((int(units), group.encode().split()) for units, group in data["discounts"].items())
    discounts = {word: units for units, group in groups for word in group}
    open_ends = bytes(entry["open_end"] for entry in data["classes"])
    return Prices(classes, pairs, open_ends, discounts)
