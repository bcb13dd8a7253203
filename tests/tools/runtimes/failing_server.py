"""An MCP server whose one tool always fails."""

from mcp.server import MCPServer
from mcp.types import CallToolResult, TextContent

NAME, TOOL, ERROR = "shop", "ask", "Error: no such table: baskets"


def ask() -> CallToolResult:
    """Ask the shop's database."""
    return CallToolResult(content=[TextContent(type="text", text=ERROR)], is_error=True)


if __name__ == "__main__":
    app = MCPServer(NAME)
    app.add_tool(ask)
    app.run()
