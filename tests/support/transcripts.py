"""Builders of small transcripts, in each runtime's own format. Their methods chain."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import count
from operator import itemgetter

import zstandard

from selfimprove.client.transcripts import Scan

START = datetime(2026, 3, 6, 10, 30, tzinfo=UTC)
REJECTION = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it "
    "was a file edit, the new_string was NOT written to the file)."
)


def scanned(path, cursor=None, **options):
    return list(Scan(path, cursor, **options).events())


def found(path, *fields):
    """These fields of each event, in the order of their lines."""
    events = sorted(scanned(path), key=lambda event: event["source"]["line"])
    return [itemgetter(*fields)(event) for event in events]


class Session:
    """Records a second apart."""

    def __init__(self, session="s1", cwd="/work/api", start=START):
        self.session = session
        self.cwd = str(cwd)
        self.start = start
        self.records = []
        self._numbers = count(1)

    def add(self, **record):
        moment = self.start + timedelta(seconds=len(self.records))
        stamp = moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        self.records.append({"timestamp": stamp, **record})
        return self

    def new_call_id(self):
        return f"call_{self.session}_{next(self._numbers)}"

    def lines(self):
        return [json.dumps(record).encode() + b"\n" for record in self.records]

    def write(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(self.lines()))
        return path


class ClaudeSession(Session):
    def call(self, tool, arguments, output="", error=False, call_id=None):
        call_id = call_id or self.new_call_id()
        return self.use(tool, arguments, call_id).result(call_id, output, error)

    def bash(self, command, output="", exit_code=0, call_id=None):
        text = f"Exit code {exit_code}\n{output}" if exit_code else output
        return self.call("Bash", {"command": command}, text, bool(exit_code), call_id)

    def use(self, tool, arguments, call_id):
        block = {"type": "tool_use", "id": call_id, "name": tool, "input": arguments}
        return self.message("assistant", [block])

    def result(self, call_id, output="", error=False, **fields):
        block = {"type": "tool_result", "tool_use_id": call_id, "content": output}
        return self.message("user", [block | {"is_error": error}], **fields)

    def reject(self, tool, arguments, words=""):
        reason = f" To tell you how to proceed, the user said:\n{words}" if words else ""
        return self.call(tool, arguments, REJECTION + reason, error=True)

    def say(self, text, **fields):
        """The person types."""
        return self.message("user", text, **fields)

    def reply(self, text):
        return self.message("assistant", [{"type": "text", "text": text}])

    def interrupt(self):
        return self.say([{"type": "text", "text": "[Request interrupted by user]"}])

    def message(self, role, content, **fields):
        return self.entry(role, message={"role": role, "content": content}, **fields)

    def entry(self, kind, **fields):
        uuid = f"{self.session}-{len(self.records) + 1}"
        return self.add(type=kind, uuid=uuid, sessionId=self.session, cwd=self.cwd, **fields)


class CodexSession(Session):
    def __init__(self, session="s1", cwd="/work/api", start=START, source="cli"):
        super().__init__(session, cwd, start)
        self.add(type="session_meta", payload={"id": session, "cwd": self.cwd, "source": source})

    def call(self, tool, arguments, output, call_id=None):
        call_id = call_id or self.new_call_id()
        return self.use(tool, arguments, call_id).result(call_id, output)

    def bash(self, command, output="", exit_code=0, call_id=None):
        text = self.chunk(f"Process exited with code {exit_code}", output)
        return self.call("exec_command", {"cmd": command}, text, call_id)

    @staticmethod
    def chunk(status, output=""):
        return f"Chunk ID: ab\nWall time: 0.1 seconds\n{status}\nOutput:\n{output}"

    def use(self, tool, arguments, call_id):
        if isinstance(arguments, str):
            return self.item("custom_tool_call", name=tool, call_id=call_id, input=arguments)
        encoded = json.dumps(arguments)
        return self.item("function_call", name=tool, call_id=call_id, arguments=encoded)

    def result(self, call_id, output):
        return self.item("function_call_output", call_id=call_id, output=output)

    def say(self, text):
        self.item("message", role="user", content=[{"type": "input_text", "text": text}])
        return self.event("user_message", message=text)

    def reply(self, text):
        return self.item("message", role="assistant", content=[{"text": text}])

    def interrupt(self):
        return self.event("turn_aborted", reason="interrupted")

    def item(self, kind, **payload):
        return self.add(type="response_item", payload={"type": kind, **payload})

    def event(self, kind, **payload):
        return self.add(type="event_msg", payload={"type": kind, **payload})


class PiSession(Session):
    version = 3

    def __init__(self, session="s1", cwd="/work/api", start=START):
        super().__init__(session, cwd, start)
        self.add(type="session", version=self.version, id=session, cwd=self.cwd)

    def call(self, tool, arguments, output="", error=False, call_id=None, details=None):
        call_id = call_id or self.new_call_id()
        block = {"type": "toolCall", "id": call_id, "name": tool, "arguments": arguments}
        return self.message("assistant", content=[block], stopReason="toolUse").message(
            "toolResult",
            toolCallId=call_id,
            toolName=tool,
            isError=error,
            content=[{"type": "text", "text": output}],
            details=details or {},
        )

    def bash(self, command, output="", exit_code=0, call_id=None):
        text = f"{output}\n\nCommand exited with code {exit_code}" if exit_code else output
        return self.call("bash", {"command": command}, text, bool(exit_code), call_id)

    def say(self, text, **fields):
        return self.message("user", content=text, **fields)

    def reply(self, text):
        return self.message("assistant", content=[{"type": "text", "text": text}])

    def interrupt(self):
        return self.message("assistant", content=[], stopReason="aborted")

    def message(self, role, **fields):
        name = f"m{len(self.records) + 1}"
        return self.add(type="message", id=name, message={"role": role, **fields})


class OpenClawSession(PiSession):
    version = 4

    def bash(self, command, output="", exit_code=0, call_id=None):
        text = f"{output}\n\n(Command exited with code {exit_code})" if exit_code else output
        details = {"status": "completed", "exitCode": exit_code, "aggregated": output}
        return self.call("exec", {"command": command}, text, call_id=call_id, details=details)

    def store(self, path):
        """Save the session in an agent's database, compressing long records as OpenClaw does."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("PRAGMA journal_mode = WAL")
            database.execute(
                "CREATE TABLE IF NOT EXISTS transcript_events (session_id TEXT, seq INTEGER,"
                " event_json TEXT, event_zstd BLOB, PRIMARY KEY (session_id, seq))"
            )
            database.execute("DELETE FROM transcript_events WHERE session_id = ?", [self.session])
            for seq, line in enumerate(self.lines()):
                row = (
                    (line.decode(), None) if len(line) < 1024 else (None, zstandard.compress(line))
                )
                database.execute(
                    "INSERT INTO transcript_events VALUES (?, ?, ?, ?)", (self.session, seq, *row)
                )
        return path


class GeminiSession(Session):
    def __init__(self, session="s1", cwd="/work/api", start=START, kind="main"):
        super().__init__(session, cwd, start)
        self.add(sessionId=session, projectHash="0" * 64, kind=kind)

    def call(self, tool, arguments, call_id=None, status="success", **response):
        made = {"id": call_id or self.new_call_id(), "name": tool, "args": arguments}
        result = [{"functionResponse": {"id": made["id"], "name": tool, "response": response}}]
        reply = self.use(made).records[-1]["id"]
        return self.use(made | {"status": status, "result": result}, id=reply)

    def bash(self, command, output="", exit_code=0, call_id=None):
        text = self.printed(output, exit_code)
        return self.call("run_shell_command", {"command": command}, call_id, output=text)

    @staticmethod
    def printed(output, exit_code):
        code = f"Exit Code: {exit_code}\n" if exit_code else ""
        text = f"Output: {output or '(empty)'}\n{code}Process Group PGID: 7"
        return f"<untrusted_context>\n{text}\n</untrusted_context>"

    def use(self, *calls, **fields):
        return self.message("gemini", "", toolCalls=list(calls), **fields)

    def say(self, text):
        return self.message("user", [{"text": text}])

    def reply(self, text):
        return self.message("gemini", text)

    def interrupt(self):
        return self.message("info", "Request cancelled.")

    def message(self, kind, content, **fields):
        return self.add(**{"id": f"m{len(self.records)}"} | fields, type=kind, content=content)

    def write(self, path):
        """Put the project's folder where Gemini CLI does, if the file is where it would be."""
        super().write(path)
        for chats in (folder for folder in path.parents if folder.name == "chats"):
            chats.with_name(".project_root").write_text(self.cwd)
        return path


class CopilotSession(Session):
    def __init__(self, session="s1", cwd="/work/api", start=START):
        super().__init__(session, cwd, start)
        self.agent = {}
        self.event("session.start", sessionId=session, context={"cwd": self.cwd})

    def call(self, tool, arguments, output="", error=None, call_id=None, **request):
        made = {"toolCallId": call_id or self.new_call_id()}
        requests = [made | {"name": tool, "arguments": arguments} | request]
        self.event("assistant.message", content="", toolRequests=requests)
        end = {"error": error} if error else {"result": {"content": output}}
        return self.event("tool.execution_complete", **made, success=not error, **end)

    def bash(self, command, output="", exit_code=0, call_id=None):
        text = self.printed(output, exit_code)
        return self.call("bash", {"command": command}, text, call_id=call_id)

    @staticmethod
    def printed(output, exit_code):
        return f"{output}\n<shellId: 0 completed with exit code {exit_code}>"

    def say(self, text, **fields):
        return self.event("user.message", content=text, **fields)

    def reply(self, text):
        return self.event("assistant.message", content=text)

    def interrupt(self):
        return self.event("abort", reason="user_initiated")

    def event(self, kind, **data):
        return self.add(type=kind, id=f"e{len(self.records)}", data=data, **self.agent)


class OpenCodeSession:
    """Messages a second apart, for its database or an export."""

    SCHEMA = """
        CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, parent_id, directory, permission, time_created);
        CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, data);
        CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, session_id, time_updated, data);
    """  # noqa: E501

    def __init__(self, session="ses_1", cwd="/work/api", **info):
        self.start = int(START.timestamp() * 1000)
        self.info = {"id": session, "directory": str(cwd), "time": {"created": self.start}} | info
        self.messages = []
        self._writes = count()

    def call(self, tool, arguments, **state):
        state = {"status": "error" if "error" in state else "completed", "input": arguments} | state
        call_id = f"call_{len(self.messages)}"
        return self.message("assistant", type="tool", tool=tool, callID=call_id, state=state)

    def bash(self, command, output="", exit_code=0):
        return self.call("bash", {"command": command}, output=output, metadata={"exit": exit_code})

    def say(self, text, **fields):
        return self.message("user", type="text", text=text, **fields)

    def message(self, role, **part):
        number = len(self.messages) + 1
        name, time = f"{self.info['id']}_{number:03}", {"created": self.start + number * 1000}
        info = {"id": f"msg_{name}", "role": role, "time": time}
        self.messages.append({"info": info, "parts": [{"id": f"prt_{name}"} | part]})
        return self

    def export(self, path):
        path.write_text(json.dumps({"info": self.info, "messages": self.messages}, indent=2))
        return path

    def store(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        own, now = self.info, next(self._writes)
        with closing(sqlite3.connect(path)) as database, database:
            database.executescript(self.SCHEMA)
            rules = json.dumps(own["permission"]) if "permission" in own else None
            row = own["id"], own.get("parentID"), own["directory"], rules, own["time"]["created"]
            database.execute("REPLACE INTO session VALUES (?, ?, ?, ?, ?)", row)
            for info, parts in map(itemgetter("info", "parts"), self.messages):
                row = info["id"], own["id"], info["time"]["created"], _compact(info)
                database.execute("REPLACE INTO message VALUES (?, ?, ?, ?)", row)
                rows = [(it["id"], info["id"], own["id"], now, _compact(it)) for it in parts]
                database.executemany("REPLACE INTO part VALUES (?, ?, ?, ?, ?)", rows)
        return path


def _compact(value):
    return json.dumps(value, separators=(",", ":"))
