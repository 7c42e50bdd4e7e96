"""How often the matcher finds what people have linked, beside plain TF-IDF."""

from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from kb.matching.replay import History

DEPTHS = (1, 5, 10)


class Recalls(NamedTuple):
    asked: int
    by_method: dict[str, list[float]]  # At each of DEPTHS.


def recalls(history: History) -> Recalls:
    hits: dict[str, dict[int, list[bool]]] = defaultdict(lambda: defaultdict(list))
    asked = 0
    for question in history.questions():
        if not question.answers:
            continue
        asked += 1
        orders = {"Dejalog": question.by_matcher(), "TF-IDF": question.by_tf_idf(max(DEPTHS))}
        for method, order in orders.items():
            for depth in DEPTHS:
                hits[method][depth].append(not question.answers.isdisjoint(order[:depth]))
    by_method = {method: [fmean(hits[method][depth]) for depth in DEPTHS] for method in hits}
    return Recalls(asked, by_method)
