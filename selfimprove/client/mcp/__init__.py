"""The tools that an agent calls by itself. A tool's docstring is what the model reads about it."""

from importlib.metadata import version

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

from selfimprove.client.mcp import guards, lessons, memory, schedule

INSTRUCTIONS = (
    "Lessons from this team's past mistakes. Call `recall` before a task. When you get something "
    "wrong, call `record_learning` at once with one sentence, and `complete_learning` when you "
    "know more. Only an `approved` lesson has been checked by a person."
)


def serve() -> None:
    """Answer one client on standard input and output."""
    app = MCPServer("selfimprove", instructions=INSTRUCTIONS, version=version("selfimprove"))
    reads = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    adds = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
    for tools in (lessons, guards, memory, schedule):
        for reader in tools.READERS:
            app.add_tool(reader, annotations=reads)
        for writer in tools.WRITERS:
            app.add_tool(writer, annotations=adds)
    app.run()
