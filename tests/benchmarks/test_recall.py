from statistics import fmean
from types import SimpleNamespace

from tests.benchmarks import messages, recall
from tests.support.corpus import needs_corpus, rows
from tests.support.stock import stock

pytestmark = needs_corpus


def test_recall_and_push_meet_their_targets(team):
    pages = rows("recall/tldr-corpus.jsonl")
    stock(team.project, ((page["text"].partition("\n")[0][:200], page["text"]) for page in pages))
    ids = team.project.learnings.order_by("pk").values_list("pk", flat=True)
    names = dict(zip(ids, (page["id"] for page in pages), strict=True))
    api = SimpleNamespace(post=lambda route, body: team.agent.post(route, **body))

    found = recall.outcomes(api, names, rows("recall/tldr-queries.jsonl"), messages.typed())
    shares = {name: fmean(outcomes) for name, outcomes in found.items()}
    assert all(shares[name] >= target for name, target in recall.TARGETS.items()), shares
