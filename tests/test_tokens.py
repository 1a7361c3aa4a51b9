"""The token estimate errs high, wastes little, and can be summed piece by piece."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from vault_librarian.context.tokens import PRICES_FILE, count_tokens


@dataclass(frozen=True)
class Sample:
    """Text that the prices were not fitted on, with its counts by ctok (4.8) and o200k."""

    name: str
    text: str
    claude: int
    o200k: int


SAMPLES_FILE = Path(__file__).parents[1] / "benchmarks" / "token_samples.jsonl"
SAMPLES = [Sample(**json.loads(line)) for line in SAMPLES_FILE.read_bytes().splitlines()]
each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)

fragments = st.sampled_from(["the", "inter", "national", "A", " ", "\n", "-", "7", "é", "中"])
texts = st.text() | st.lists(fragments).map("".join)


@each_sample
def test_is_never_below_either_tokenizer(sample: Sample) -> None:
    assert count_tokens(sample.text) >= max(sample.claude, sample.o200k)


@each_sample
def test_wastes_little(sample: Sample) -> None:
    least = 0.8 if sample.name in {"English", "Chinese, simplified"} else 0.7
    assert max(sample.claude, sample.o200k) / count_tokens(sample.text) >= least


@pytest.mark.parametrize("mark", ' \n-_./(["')
def test_no_discount_makes_a_word_free(mark: str) -> None:
    common = " ".join(json.loads(PRICES_FILE.read_bytes())["discounts"].values()).split()
    assert [word for word in common if count_tokens(f"{mark}{word}" * 10 + "\n") < 10] == []


def test_empty_text_is_free() -> None:
    assert count_tokens("") == 0


@pytest.mark.parametrize("text", ["ᚠᚢᚦᚨᚱᚲ", "𐌰𐌱𐌲 𐌳𐌴", "\x00\x01\x1b", "\ud800\udfff", "\U0010ffff"])
def test_unknown_characters_pay_for_every_byte(text: str) -> None:
    assert count_tokens(text) >= len(text.encode(errors="surrogatepass"))


@settings(max_examples=300)
@given(texts, texts)
@example(" the", "n ")
@example(" inter", "national ")
def test_pieces_add_up_to_at_least_the_whole(first: str, second: str) -> None:
    assert count_tokens(first) + count_tokens(second) >= count_tokens(first + second)


@settings(max_examples=300)
@given(texts, texts)
def test_splitting_between_bullets_wastes_only_rounding(first: str, second: str) -> None:
    bullets = [f"- {first}\n", f"- {second}\n"]
    assert sum(map(count_tokens, bullets)) <= count_tokens("".join(bullets)) + 1


@settings(max_examples=300)
@given(texts.filter(bool))
def test_no_text_is_free(text: str) -> None:
    assert count_tokens(text) > 0
