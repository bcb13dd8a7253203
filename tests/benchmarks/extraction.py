"""How precisely facts are extracted, and what that costs a prompt's hook.

Run as `python -m tests.benchmarks.extraction`. The prompts in unseen_prompts.txt were written and
labelled by a model once the rules were finished. Never tune a rule on them.
"""

import sys
import tempfile
import timeit
from pathlib import Path
from statistics import median

from selfimprove.client.transcripts import Scan, find
from selfimprove.core import facts, limits
from selfimprove.core.corrections import is_correction
from selfimprove.core.vocabulary import Trigger
from tests.benchmarks.hook_speed import seconds
from tests.benchmarks.transcripts import TRANSCRIPTS, Score
from tests.support.corpus import DATA, rows
from tests.support.hook_payloads import payload
from tests.support.installation import Installation, Site

EVERY = frozenset(Trigger)
ROUNDS = 30
PROMPTS = {
    "no fact": "Now add a discount column to the orders table, and always round it down.",
    "a fact": "Looks good. From now on, always run the linter before you commit.",
}
WORST = {
    "one word": "a",
    "blanks": " ",
    "quotes": "'a ",
    "fences": "```\n",
    "lines": "Never push to main.\n",
    "cues": "we shipped, the project, priority from now on, my wife, " * 8 + ". ",
}


def in_transcripts():
    """The events that carry a fact, and the label of every message."""
    labels = [row["label"] for row in rows("labels/messages.jsonl")]
    found = [
        event
        for path in find([TRANSCRIPTS])
        for event in Scan(path, None, triggers=EVERY).events()
        if event["type"] == "fact" or "fact" in event
    ]
    return found, labels


def unseen():
    """Each prompt with its label, and with each trigger that it sets off."""
    labelled, found = set(), set()
    for line in Path(__file__).with_name("unseen_prompts.txt").read_text("utf-8").splitlines():
        label, prompt = line.split(" | ", 1)
        stated, held = facts.find(prompt, EVERY, corrects=is_correction(prompt))
        labelled.add((label, prompt))
        found |= {(fact.trigger.value, prompt) for fact in stated}
        found |= {("correction", prompt)} if held else set()
    return found, labelled


def show_quality():
    if DATA.is_dir():
        found, labels = in_transcripts()
        rules = labels.count("rule")
        print(f"transcripts: {len(labels)} messages, {rules} labelled rule, {len(found)} facts")
        for event in found:
            print(f"  {event.get('fact') or event['body']['text']}")
    found, labelled = unseen()
    for name in (*Trigger, "all"):
        ours, right = (
            {pair for pair in pairs if name in (pair[0], "all") and pair[0] != "none"}
            for pairs in (found, labelled)
        )
        print(f"{name:<15} {len(right):>3} labelled, {Score.of(ours, right)}")
    print(f"of {len(labelled)} prompts, these gave a wrong fact:")
    for trigger, prompt in sorted(found - labelled):
        print(f"  {trigger}: {prompt}")


def show_growth():
    sizes = (750, limits.TYPED_LENGTH - 100, 10**5, 10**6)
    print(f"ms for a message of {sizes} characters")
    for name, piece in WORST.items():
        times = (_milliseconds((piece * size)[:size]) for size in sizes)
        print(f"  {name:<9}", *(f"{time:8.1f}" for time in times))


def _milliseconds(message):
    runs = timeit.repeat(lambda: facts.find(message, EVERY, corrects=True), number=1, repeat=3)
    return 1000 * min(runs)


def hook_times(site):
    """Taken in turns, so that a busy machine slows all alike."""
    hook = [Path(sys.executable).with_name("selfimprove"), "hook", "--runtime", "claude-code"]
    for number in range(ROUNDS):
        times = {}
        for state in ("off", "on"):
            site.run("extraction", state, *Trigger)
            for name, prompt in PROMPTS.items():
                sent = payload("UserPromptSubmit", f"s{number}", prompt=prompt)
                times[name, state] = seconds(site, hook, sent, "")
        yield times


def show_hook_cost():
    with tempfile.TemporaryDirectory() as folder:
        server = Installation(Path(folder, "server"))
        with server.serving(), server.console() as console:
            rounds = list(hook_times(Site(Path(folder, "site"), server, console)))
    for name in PROMPTS:
        ratio = median(times[name, "on"] / times[name, "off"] for times in rounds)
        print(f"hook on a prompt with {name}: {ratio:.2f} times as long as with all triggers off")


if __name__ == "__main__":
    show_quality()
    show_growth()
    show_hook_cost()
