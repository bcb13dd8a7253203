"""Fuzz one target with Atheris: `python -m tests.tools.fuzz.parser NAME SECONDS`."""

import sys
from pathlib import Path

import atheris


def main(name, seconds):
    with atheris.instrument_imports(include=["selfimprove"]):
        from tests.tools.fuzz import targets
    target, corpus = getattr(targets, name), Path(name)
    corpus.mkdir()
    for number, sample in enumerate(targets.SAMPLES[target]):
        (corpus / str(number)).write_text(sample, encoding="utf-8")
    options = [f"-max_total_time={seconds}", "-timeout=10", "-verbosity=0", "-print_final_stats=1"]
    atheris.Setup([name, name, *options], lambda data: target(data.decode(errors="replace")))
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
