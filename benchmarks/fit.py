"""Fits the weights in `search/weights.py`, and sets each beside the one in use.

    python benchmarks/fit.py --vaults FOLDER --questions benchmarks/questions/tune \\
        --locomo locomo10.json --xquad xquad.json

Ranking is fitted, from the weights in use, to put few tokens ahead of a question's evidence.
Evidence is fitted to tell a vault's own questions from small talk and other vaults' questions.
A weight is worth changing only if `recall.py` then shows a gain on questions that were not used.
"""

import argparse
import os
import random
import re
import tempfile
from collections import defaultdict
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import recall_sets

from vault_librarian import Librarian
from vault_librarian.context.tokens import count_tokens
from vault_librarian.search.arrays import best
from vault_librarian.search.catalogue import catalogue_of
from vault_librarian.search.meaning import meaning_of
from vault_librarian.search.prior import flag_traits, size_traits
from vault_librarian.search.query import Query
from vault_librarian.search.ranking import Wording
from vault_librarian.search.weights import NAMED, PRIOR, STRONG, weights_for

CANDIDATES = 300
HEADINGS = 15  # tokens, for each passage
FOREIGN = "not answered by the vault"
ROOM = 1500  # a question counts as half lost with this many tokens ahead of its evidence
SMALL_TALK = (
    *("go ahead", "thanks, that works", "yes please do", "try again", "looks good to me"),
    *(
        "продолжай, спасибо",
        "好的，继续吧",
        "ありがとう、続けて",
        "vale, sigue",
    ),
    *("qwfp zxcv arst", "flurble", "фывапролд"),
)


class Case(NamedTuple):
    """A question's best candidates, with a row of signals and a cost in tokens for each."""

    group: str
    signals: np.ndarray
    costs: np.ndarray
    answers: list[int]  # the candidates that hold its evidence
    evidence: np.ndarray  # the signals of evidence of its ten best matches
    has_match: bool


def cases_of(questions, index):
    """Each question's case, after its model: the vault's, and None for keywords alone."""
    catalogue, (meaning, _), cases = catalogue_of(index), meaning_of(index), []
    fixed = size_traits(catalogue) | flag_traits(catalogue.records["flags"])
    text_of = cache(lambda row: recall_sets.squeezed(next(catalogue.passages([row])).text))
    cost_of = cache(lambda row: count_tokens(text_of(row)) + HEADINGS)
    for question, used in product(questions, (None, meaning)):
        allowed, evidence = np.ones(catalogue.count, bool), question.evidence
        if question.group == FOREIGN and evidence:  # it is this vault's, so its note is hidden
            holders = [row for row in range(catalogue.count) if question.recall(text_of(row))]
            if not holders:
                continue
            allowed, evidence = ~np.isin(catalogue.note, catalogue.note[holders]), []
        wording = Wording(index, Query.parse(question.text), used, allowed)
        signals = wording.signals(slice(None)) | fixed
        if used and "closeness" not in signals:
            continue
        weights = wording.weights.match | NAMED | PRIOR
        table = np.array([signals.get(name, ~allowed) for name in weights], np.float32).T
        rows = best(table @ list(weights.values()), CANDIDATES, allowed).tolist()
        places = (
            next((at for at, row in enumerate(rows) if wanted in text_of(row)), None)
            for wanted in map(recall_sets.squeezed, evidence)
        )
        top = wording.of_evidence(best(signals["strength"], 10, allowed))
        case = Case(
            question.group,
            table[rows],
            np.array(list(map(cost_of, rows)), np.float32),
            [at for at in places if at is not None],
            np.array([top[name] for name in wording.weights.evidence], np.float32).T,
            bool(wording.evidence),
        )
        cases.append((used and used.model, case))
    return cases


def fit_ranking(cases, start):
    """The weights with the least loss, and the loss before and after. Each source counts alike."""
    pairs = [(case, at) for case in cases for at in case.answers]
    sources = [case.group.partition(" ")[0] if case.group[0].isupper() else "" for case, _ in pairs]
    shares = np.array([1 / sources.count(one) ** 0.75 for one in sources])
    shares /= shares.sum()
    leads = np.vstack([case.signals - case.signals[at] for case, at in pairs])
    costs = np.hstack([case.costs for case, _ in pairs])
    owner = np.repeat(np.arange(len(pairs)), [len(case.costs) for case, _ in pairs])
    weights, losses, squares = np.array(start, np.float32), [], 0
    for step in range(1, 101):
        is_ahead = 1 / (1 + np.exp(-np.clip(2 * leads @ weights, -30, 30)))
        ahead = np.bincount(owner, is_ahead * costs)
        losses.append(shares @ (ahead / (ahead + ROOM)))
        slopes = (shares * ROOM / (ahead + ROOM) ** 2)[owner] * costs * is_ahead * (1 - is_ahead)
        gradient = 2 * slopes.astype(np.float32) @ leads + 1e-3 * (weights - start)
        squares += gradient**2
        weights -= 0.05 * gradient / np.sqrt(squares / step + 1e-12)
    return weights, losses[0], losses[-1]


def fit_evidence(own, foreign, start):
    """Weights by logistic regression, scaled so that a tenth of foreign queries are strong."""
    cases = [case for case in own + foreign if len(case.evidence)]
    labels, weights = np.array([bool(case.answers) for case in cases]), np.array([*start, 0.0])
    for _ in range(30):
        tops = [case.evidence[np.argmax(case.evidence @ weights[:-1])] for case in cases]
        rows = np.column_stack([tops, np.ones(len(tops))])
        chance = 1 / (1 + np.exp(-rows @ weights))
        curvature = (rows.T * chance * (1 - chance)) @ rows + np.eye(len(weights))
        weights += np.linalg.solve(curvature, rows.T @ (labels - chance) - 0.1 * weights)
    return weights[:-1] * STRONG / np.quantile(surest(foreign, weights[:-1]), 0.9)


def surest(cases, weights):
    return np.array([(case.evidence @ weights).max(initial=0) for case in cases])


def report(model, cases):
    own = [case for case in cases if case.answers]
    foreign = [case for case in cases if case.group == FOREIGN]
    weights = weights_for(model)
    ranking = weights.match | NAMED | PRIOR
    fitted, before, after = fit_ranking(own, list(ranking.values()))
    print(f"\n{model.model if model else 'Keywords alone'}: loss {before:.4f} → {after:.4f}")
    in_use = list(weights.evidence.values())
    for old, new in (ranking, fitted), (weights.evidence, fit_evidence(own, foreign, in_use)):
        changes = zip(old.items(), new, strict=True)
        print(", ".join(f"{name} {was} → {now:.2f}" for (name, was), now in changes))
    for group in dict.fromkeys(case.group for case in own + foreign):
        members = [case for case in own + foreign if case.group == group]
        strong = np.mean(surest(members, in_use) >= STRONG)
        none = np.mean([not case.has_match for case in members])
        print(f"  {group:<32}{len(members):>5} queries {strong:5.0%} strong {none:7.1%} no match")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    recall_sets.add_arguments(parser)
    arguments, draw = parser.parse_args(), random.Random(0)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = arguments.scratch or Path(temporary)
        os.environ.update(LIBRARIAN_HOME=str(scratch / "home"), LIBRARIAN_EMBEDDINGS="on")
        asked, cases = defaultdict(list), defaultdict(list)
        for root, questions in recall_sets.chosen(arguments, scratch):
            asked[root] += draw.sample(questions, min(len(questions), 160))
        for root, questions in asked.items():
            # Vaults made from one data set share their subjects.
            others = [other for other in asked if other.name[:4] != root.name[:4]]
            samples = (draw.sample(asked[other], min(len(asked[other]), 5)) for other in others)
            texts = [one.text for sample in samples for one in sample]
            foreign = [recall_sets.Question(FOREIGN, one, []) for one in (*texts, *SMALL_TALK)]
            # XQuAD's articles have nothing to do with each other, and give every language a share.
            apart = [one for one in questions if re.fullmatch(r"XQuAD \w+", one.group)]
            foreign += [one._replace(group=FOREIGN) for one in apart[:60]]
            with Librarian(root) as librarian:
                librarian.index()
                for model, case in librarian.session.read(partial(cases_of, questions + foreign)):
                    cases[model].append(case)
    for model, found in cases.items():
        report(model, found)


if __name__ == "__main__":
    main()
