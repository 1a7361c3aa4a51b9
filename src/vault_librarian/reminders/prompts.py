"""Finds what a prompt is about, which for "go ahead" is nothing. It needs no index or NumPy."""

import re
from functools import cache

from ..conversations.cleaning import PRIVATE, cleaned
from ..model.languages import language_of
from ..model.words import UNSPACED, spelled_terms, terms_of
from ..patterns import regex

_LONGEST = 2000  # characters. Of a longer prompt, the start and the end say what it is about
_LEAST_SHARE = 1 / 3  # of a sentence's words, or it only says how to work
_COMMAND = regex(r"\A/[\w:-]+\s")
_SENTENCE_END = regex(r"(?<=[.!?:])\s|\n|(?<=[。！？])")
_IDENTIFIER = regex(r"[a-z]{2}(?:[A-Z]|_)[a-z]{2}")
# Words that steer any conversation, and then those of any piece of work.
_CHAT = """
    ok okay kk yes yeah yep yup ya nope nah sure right fine good great nice cool perfect awesome
    excellent lovely correct exactly agree approve lgtm sgtm thanks thx ty cheers please pls plz
    sorry hi hello hey morning bye oh ah hm hmm oops well lol wow alright got gotcha understood
    go ahead continue proceed carry keep wait hold finish done ready try again leave never mind
    nevermind let now next first second third last previous one two three option step part rest
    same another else more less bit little still already yet too only instead anyway actually maybe
    sound look seem make sense better best worse say said mean think know see want need idea way
    anything everything something nothing here back off over through down left without once
    pick catch different shorter longer simpler doesn didn isn won ve happen
    give take ask each double short version message hit enter early green execute
    sí vale gracias continúa sigue adelante hazlo favor bien perfecto ja nein danke bitte weiter
    mach gut passt oui non merci vas continuez accord parfait sim obrigado pode continuar grazie
    vai avanti va bene così ga door maar prima nie tak jeszcze raz dalej tamam devam et evet
    да нет давай дальше продолжай спасибо хорошо ок отлично пожалуйста
"""
_WORK = """
    resume start begin stop pause cancel abort retry redo undo revert skip ignore work wrong bad
    broken break fail failure error fix apply implement change modify edit update add remove delete
    use run rerun test check verify ensure pass build lint linter format commit push pull merge
    rebase ship request deploy pr branch main master open create write read show tell explain find
    help plan approach suggestion suggest review investigate debug solve report follow expect code
    codebase source repo repository project file function method diff patch task issue problem bug
    cause root behaviour behavior regression suite existing current new minimal result output status
    summary summarize summarise time clean tidy detail
"""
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
    return frozenset(terms_of(_CHAT + _WORK).split())


def _names_enough(text: str) -> bool:
    """One word of its own is enough beside one of work, as in "fix the uploader"."""
    named, terms = _count(text)
    return named + (not terms.isdisjoint(terms_of(_WORK).split())) >= 2


def _share(sentence: str) -> float:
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
