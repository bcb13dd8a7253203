"""Is redaction linear on hostile text, and what does a call cost?

python -m tests.benchmarks.redaction [--size CHARACTERS]
"""

import argparse
import os
import tempfile
import time
import timeit
from functools import partial

import django

from selfimprove.core import limits, text
from selfimprove.core.redaction import find_secrets, redact
from tests.support import fake_secrets as fake

GROWTH = 4
WORST_RATIO = 2.5  # per character: linear time gives 1, quadratic time gives GROWTH
# Makes the rules run that wait for a second hint.
HINTS = "password=:@ </ value ', -- private key :5432 :// ; ? set curl ') fill(\n"
HOSTILE = [
    *["a", " ", "\n", "\\", '"', "a.", "a:", "a@", "-", "A1", "\\n", "<a ", "a=", "x" * 20 + " "],
    *["key=", "password=", 'password="', 'password=\\"', "password: |\n ", 'token: ["', "pwd=$"],
    *["password ", "my password is ", "--token ", "--password=", "<password>", "name: key "],
    *["://a:", "://a:@", "a:b@c ", ";pwd={", "?key=", "cookie: a=", "authorization: ", "bearer "],
    *["mysql ", "mysql -p", "curl ", "curl -u ", "echo ", "echo a|", "machine a ", "a:5432:"],
    *["sk-", "sk-a-", "hf_", "eyJ", "eyJ-", "-eyJa", "AKIA", "ya29.a", "kind: Secret\ndata:\n "],
    *[fake.pem_edge("BEGIN"), fake.pem_edge("END"), fake.key_lines()[0] + "\n", "auth=('"],
    *["curl=\\curl'-u", "x'-ucurl'", "password:['a1b2c3',", "<a>[", "a('a',", "default "],
    *["net use ", "login: a", "mnemonic abc ", "password').fill(", "key:\n", "getConnection(a"],
    *["password,b\n", "token | ", "key  a1b2c3d4e5\n", "'-p', '", "aB3", "aB3x/", "http://a/1aB2"],
    *['"key": {', 'key = "a" -> ', "name: key\n ", "insert into a (key) values ('a'),", '"data":{'],
]
TRACEBACK = '  File "/srv/shop/orders.py", line 12, in total\n    return prices[item]\n'
FIELDS = {
    "tool name": "Bash",
    "call id": "toolu_01" + fake.noise(22),
    "command": "cd /srv/shop && python -m pytest tests/test_orders.py -x",
    "1 KB of output": TRACEBACK * 14,
    "1 KB with a secret": TRACEBACK * 14 + f"DB_PASSWORD={fake.password()}",
    "50 MB of output": TRACEBACK * 700_000,
}


def seconds(call, number=1):
    return (
        min(
            timeit.repeat(
                lambda: (find_secrets.cache_clear(), call()),
                timer=time.process_time,
                number=number,
                repeat=2,
            )
        )
        / number
    )


def growth(unit, size):
    """The time per character at `size`, as a ratio to that at a fraction of it, and in µs."""
    small, large = (
        seconds(partial(redact, HINTS + unit * (length // len(unit)))) / length
        for length in (size // GROWTH, size)
    )
    return large / small, large * 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=40_000)
    size = parser.parse_args().size

    results = sorted(((*growth(unit, size), unit) for unit in HOSTILE), reverse=True)
    print(f"{len(results)} hostile patterns at {size:,} characters, worst growth first")
    for ratio, cost, unit in results[:5]:
        print(f"  x{ratio:.2f}  {cost:5.1f} µs a character  {unit[:30]!r}")
    print(f"  the slowest: {max(cost for _, cost, _ in results):.1f} µs a character")

    with tempfile.TemporaryDirectory() as home:
        os.environ.update(SELFIMPROVE_HOME=home, DJANGO_SETTINGS_MODULE="selfimprove.settings")
        django.setup()
        from selfimprove.inputs import redaction as server

        server.warm_up()

    def on_the_server(field, limit):
        server._find.cache_clear()
        return server.clean(field, limit)

    print(f"{'µs a call':22}{'client':>10}{'server':>10}")
    for name, field in FIELDS.items():
        calls = (
            partial(clean, field, limits.OUTPUT_LENGTH) for clean in (text.clean, on_the_server)
        )
        number = 200 if len(field) < limits.OUTPUT_LENGTH else 1
        print(f"  {name:20}" + "".join(f"{seconds(call, number) * 1e6:10,.0f}" for call in calls))
    return results[0][0] > WORST_RATIO


if __name__ == "__main__":
    raise SystemExit(main())
