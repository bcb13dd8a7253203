"""Runs one command for each line of JSON arguments, and answers with its exit code and output."""

import json
import sys

from click.testing import CliRunner

from selfimprove.cli import cli

if __name__ == "__main__":
    for line in sys.stdin:
        result = CliRunner().invoke(cli, json.loads(line), catch_exceptions=False)
        print(json.dumps([result.exit_code, result.output]), flush=True)
