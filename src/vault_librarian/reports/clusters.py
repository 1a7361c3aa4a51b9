"""Finds clusters by Louvain's method: move each node to its best neighbours, merge, and repeat.

NetworkX gives the same ones, but weighs every node in every round, and the rounds grow in number
with the graph. Here a node rests until enough has moved to change its mind. The libraries that are
as fast are under the GPL (igraph), or bring SciPy with them (graspologic-native).
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from random import Random

_Graph = list[dict[int, int]]  # for each node, the weight of the edge to each neighbour

_LEAST_GAIN = 1e-7  # in modularity, for which to merge once more


def clusters(edges: Iterable[tuple[str, str]]) -> list[list[str]]:
    """The groups of nodes that are linked more to each other than to the rest."""
    numbers: dict[str, int] = {}
    neighbours = defaultdict[int, dict[int, int]](dict)
    for one, other in edges:
        a, b = numbers.setdefault(one, len(numbers)), numbers.setdefault(other, len(numbers))
        neighbours[a][b] = neighbours[b][a] = 1
    graph = [neighbours[node] for node in numbers.values()]
    groups, homes, random = [[name] for name in numbers], list(numbers.values()), Random(0)
    gain = 1.0 if graph else 0
    while gain > _LEAST_GAIN:
        graph = _merged(graph, homes, len(groups))
        homes, gain = _regrouped(graph, random)
        parts, groups = groups, [[] for _ in set(homes)]
        for part, home in zip(parts, homes, strict=True):
            groups[home] += part
    return groups


def _merged(graph: _Graph, homes: Sequence[int], count: int) -> _Graph:
    """A graph with a node for each group. Edges within one become a loop."""
    merged: _Graph = [{} for _ in range(count)]
    for node, edges in enumerate(graph):
        for other, weight in edges.items():
            if other >= node:
                a, b = homes[node], homes[other]
                merged[a][b] = merged[b][a] = merged[a].get(b, 0) + weight
    return merged


def _regrouped(graph: _Graph, random: Random) -> tuple[list[int], float]:
    """Each node's group once no move helps, numbered from 0, and the gain in modularity."""
    degrees = [sum(edges.values()) + edges.get(node, 0) for node, edges in enumerate(graph)]
    totals, homes, size = degrees.copy(), list(range(len(graph))), sum(degrees) / 2
    random.shuffle(order := homes.copy())
    scale = 2 * size**2
    # A node is weighed again when a neighbour moves elsewhere, or this much degree has moved.
    due, moved, before, gained = [0.0] * len(graph), 0, -1.0, 0.0
    while gained - before > 0.5 / scale:  # any less is an error of rounding
        before = gained
        for node in order:
            if due[node] > moved:
                continue
            home, degree = homes[node], degrees[node]
            pulls: dict[int, int] = {}
            for other, weight in graph[node].items():
                if other != node:
                    pulls[homes[other]] = pulls.get(homes[other], 0) + weight
            cost = -pulls.get(home, 0) / size + (totals[home] - degree) * degree / scale
            best, most, rival = home, 0.0, -1.0
            for group, weight in pulls.items():
                total = totals[group] - degree if group == home else totals[group]
                gain = cost + weight / size - total * degree / scale
                if gain > most:
                    best, most = group, gain
                if gain > rival and group != home:
                    rival = gain
            if best == home:
                due[node] = moved - rival * scale / (2 * degree) - 1
                continue
            homes[node], moved, gained = best, moved + degree, gained + most
            totals[home] -= degree
            totals[best] += degree
            for other in graph[node]:
                if homes[other] != best:
                    due[other] = 0
    numbers = {home: number for number, home in enumerate(sorted(set(homes)))}
    return [numbers[home] for home in homes], gained
