"""Trust a scratch Codex's hooks through its app server, as a person does in `/hooks`."""

import json
import subprocess
from itertools import count


def trust_hooks(program, env, work):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([program, "app-server"], env=env, cwd=work, text=True, **pipes) as codex:
        numbers = count()

        def ask(method, **params):
            number = next(numbers)
            print(json.dumps({"id": number, "method": method, "params": params}), file=codex.stdin)
            codex.stdin.flush()
            return next(it for it in map(json.loads, codex.stdout) if it.get("id") == number)

        ask("initialize", clientInfo={"name": "trial", "version": "1"})
        [found] = ask("hooks/list", cwds=[str(work)])["result"]["data"]
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in found["hooks"]}
        edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
        answer = ask("config/batchWrite", edits=[edit])
        assert "result" in answer, answer
