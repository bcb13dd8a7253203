"""The trials, one module each. Its `steps(agent)` run in order on a fresh scratch machine."""

from tests.tools.runtimes.trials import (
    approved_guards,
    arrival,
    chats,
    evolver,
    learned_guards,
    lessons,
    reviewer,
    shared_guards,
    synced,
)

TRIALS = {
    "lessons": lessons,
    "arrival": arrival,
    "synced": synced,
    "chats": chats,
    "evolver": evolver,
    "learned-guards": learned_guards,
    "approved-guards": approved_guards,
    "shared-guards": shared_guards,
    "reviewer": reviewer,
}
