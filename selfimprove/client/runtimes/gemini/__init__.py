"""Gemini CLI."""

from selfimprove.client.runtimes import Runtime

RUNTIME = Runtime(shell_variables=("GEMINI_CLI",), repo_settings=(".gemini", "GEMINI.md"))
