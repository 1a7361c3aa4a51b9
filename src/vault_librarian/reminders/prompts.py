"""Finds what a prompt is about, which for "go ahead" is nothing. It needs no index or NumPy."""

import re
from functools import cache
from pathlib import Path

from ..conversations.cleaning import PRIVATE, cleaned
from ..model.languages import language_of
from ..model.words import UNSPACED, spelled_terms, terms_of
from ..patterns import regex

_LONGEST = 2000  # characters. Of a longer prompt, the start and the end say what it is about
_LEAST_SHARE = 1 / 3  # of a sentence's words, or it only says how to work
_COMMAND = regex(r"\A/[\w:-]+\s")
_SENTENCE_END = regex(r"(?<=[.!?:])\s|\n|(?<=[。！？])")
_IDENTIFIER = regex(r"[a-z]{2}(?:[A-Z]|_)[a-z]{2}")
_CHAT_UNSPACED = (
    "继续|繼續|好的|可以|谢谢|没问题|开始|是的|再试|一下|一次|提交|[好请吧了啊嗯对]"
    "|はい|続けて|進めて|お願い|します|ください|ありがとう|ございます|了解|です"
    "|계속|진행|해 ?줘|해 ?주세요|좋아요?|감사합니다|[네응]"
)


def has_subject(prompt: str) -> bool:
    """Whether a prompt names anything that memory could bear on."""
    return bool(subject_of(prompt))


def subject_of(prompt: str) -> str:
    """What was typed, less sentences that only say how to work. Empty if it names too little."""
    if len(prompt) > 50 * _LONGEST:  # which is too long to clean in a hurry
        prompt = f"{prompt[: 25 * _LONGEST]}\n{prompt[-_LONGEST:]}"
    text = _COMMAND.sub("", cleaned("person", prompt)).replace(PRIVATE, "")
    if len(text) > _LONGEST:
        text = f"{text[: _LONGEST * 2 // 3]}\n{text[-_LONGEST // 3 :]}"
    kept = " ".join(one for one in _SENTENCE_END.split(text) if _share(one) > _LEAST_SHARE)
    return next(filter(_names_enough, [kept, text]), "")


@cache
def common_terms() -> frozenset[str]:
    """The terms that any prompt may have, whatever it is about."""
    return _terms_in("chat_words.txt") | _terms_in("work_words.txt")


@cache
def _terms_in(name: str) -> frozenset[str]:
    """The terms of a list: the words that steer any conversation, or those of any piece of work."""
    return frozenset(terms_of(Path(__file__).with_name(name).read_text("utf-8")).split())


def _names_enough(text: str) -> bool:
    """One word of its own is enough beside one of work, as in "fix the uploader"."""
    named, terms = _count(text)
    return named + (not terms.isdisjoint(_terms_in("work_words.txt"))) >= 2


def _share(sentence: str) -> float:
    """The share of a sentence's words that name something."""
    named, terms = _count(sentence)
    return named / (named + len(terms & common_terms()) or 1)


def _count(text: str) -> tuple[int, set[str]]:
    """How many of a text's words name something, and its terms."""
    named = 2 * len(_IDENTIFIER.findall(text))  # one alone is a subject
    function_words = language_of(text).function_words.split()
    if not text.isascii():
        text, characters = re.subn(f"[{UNSPACED}]", " ", re.sub(_CHAT_UNSPACED, " ", text))
        named += characters // 2
    terms = {term for word, term in spelled_terms(text) if word[1:] and word not in function_words}
    return named + sum(not term.isdigit() for term in terms - common_terms()), terms
