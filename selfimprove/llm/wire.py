"""Send a question through pydantic-ai. An outage is never retried."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial

import httpx2
from anthropic import AsyncAnthropic
from openai import AsyncOpenAI
from openai.types.chat import ChatCompletion
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import ModelRequest, ModelResponse, TextPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import LenientChatCompletion, OpenAIChatModel
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.tools import ToolDefinition

from selfimprove.core import limits
from selfimprove.llm import errors
from selfimprove.llm.endpoint import Endpoint
from selfimprove.llm.errors import Unavailable, Unusable
from selfimprove.llm.exchange import Question, Reply, quote

_HEADERS = {
    "accept", "accept-encoding", "anthropic-beta", "anthropic-version",
    "content-length", "content-type", "host", "user-agent",
}  # fmt: skip
_FAULTS = {"length": errors.CUT_OFF, "content_filter": errors.REFUSED}
_USAGE = {"prompt_tokens", "completion_tokens", "total_tokens"}
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
# Without a key of some kind the SDKs look for one in the environment. It is never sent.
_NO_KEY = "unused"
# For a server that reports no usage, so that the budget still runs out.
_CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class _Options:
    """How a request is made."""

    tokens: int
    seconds: float
    sends_schema: bool = True


# What each server turned out to need, so that this process pays only once for finding it out.
_needed: dict[Endpoint, _Options] = {}


def ask(endpoint: Endpoint, question: Question) -> Reply:
    """Ask the model, with more room if it runs out of tokens. Raises Unavailable."""
    first = _ask_once(endpoint, question, _options(endpoint))
    options = _options(endpoint)
    if first.fault != errors.CUT_OFF or options.tokens == limits.MODEL_THINKING_TOKENS:
        return first
    roomy = replace(
        options, tokens=limits.MODEL_THINKING_TOKENS, seconds=limits.MODEL_THINKING_SECONDS
    )
    try:
        second = _ask_once(endpoint, question, roomy)
    except errors.BadRequest:  # more tokens than this model may write
        return first
    if not second.fault:
        _needed[endpoint] = roomy
    return replace(
        second,
        input_tokens=first.input_tokens + second.input_tokens,
        output_tokens=first.output_tokens + second.output_tokens,
    )


def _options(endpoint: Endpoint) -> _Options:
    """Return the request options that this endpoint has needed, or the defaults."""
    return _needed.get(endpoint) or _Options(limits.MODEL_ANSWER_TOKENS, limits.MODEL_SECONDS)


def _ask_once(endpoint: Endpoint, question: Question, options: _Options) -> Reply:
    """Make the request, and again with the schema in the prompt if the server refuses it.

    The SDKs' own errors are dropped, as they quote requests and keys.
    """
    try:
        return _reply(question, asyncio.run(_request(endpoint, question, options)))
    except ModelHTTPError as error:
        meaning = errors.from_status(error.status_code, error.body, endpoint.key)
        may_do_without = endpoint.provider == "openai" and options.sends_schema
        refuses_schema = may_do_without and errors.is_about_schema(error.status_code, error.body)
    except Exception as error:
        meaning, refuses_schema = Unavailable(_describe(error, options)), False
    if refuses_schema:
        _needed[endpoint] = replace(options, sends_schema=False)
        return _ask_once(endpoint, question, _needed[endpoint])
    if isinstance(meaning, Unusable):
        return Reply(fault=str(meaning))
    raise meaning


async def _request(endpoint: Endpoint, question: Question, options: _Options) -> ModelResponse:
    http = httpx2.AsyncClient(
        follow_redirects=False,
        trust_env=endpoint.host not in _LOOPBACK,  # a proxy is for other machines
        event_hooks={"request": [partial(_set_headers, key=endpoint.key)]},
    )
    connect = _anthropic if endpoint.provider == "anthropic" else _openai
    async with http:
        model, parameters = connect(endpoint, question, http)
        instructions = question.instructions
        if not options.sends_schema:
            parameters = ModelRequestParameters()
            instructions += f"\n\nThe object follows this JSON schema: {quote(question.schema)}"
        async with asyncio.timeout(options.seconds):
            return await model_request(
                model,
                [ModelRequest.user_text_prompt(question.text, instructions=instructions)],
                model_settings={"max_tokens": options.tokens},
                model_request_parameters=parameters,
                instrument=False,
            )


async def _set_headers(request: httpx2.Request, key: str) -> None:
    """Set a request's headers to our own.

    The SDKs add accounts and headers from the environment, and a description of the machine.
    """
    for name in set(request.headers) - _HEADERS:
        del request.headers[name]
    if key:
        request.headers["Authorization"] = f"Bearer {key}"


class _CompatibleModel(OpenAIChatModel):
    """Does without the bookkeeping fields of a reply, which a small server may leave out."""

    def validate_completion(self, response: ChatCompletion) -> LenientChatCompletion:
        """Fill in the fields that a compatible server may leave out of its reply."""
        given = response.model_dump(warnings=False, exclude_none=True)
        choices = [
            {"index": 0} | choice | {"message": {"role": "assistant"} | choice["message"]}
            for choice in given.get("choices", [])
        ]
        if not given.get("usage", {}).keys() >= _USAGE:
            given.pop("usage", None)
        filled = {"id": "", "model": self.model_name, **given, "object": "chat.completion"}
        return LenientChatCompletion.model_validate(filled | {"choices": choices})


def _openai(
    endpoint: Endpoint, question: Question, http: httpx2.AsyncClient
) -> tuple[Model, ModelRequestParameters]:
    """Set up an OpenAI-compatible model, and how it is to give its answer.

    It gets a JSON schema, which local servers enforce even for a model that cannot call tools.
    """
    client = AsyncOpenAI(
        api_key=_NO_KEY, base_url=endpoint.url, http_client=http, max_retries=0, timeout=None
    )
    # OpenAI's newer models refuse `max_tokens`, and Ollama reads nothing else.
    is_openai = endpoint.host.endswith((".openai.com", ".azure.com"))
    profile = OpenAIModelProfile(
        supports_json_schema_output=True, openai_chat_supports_max_completion_tokens=is_openai
    )
    provider = OpenAIProvider(openai_client=client)
    schema = OutputObjectDefinition(question.schema, name="answer", strict=True)
    return (
        _CompatibleModel(endpoint.name, provider=provider, profile=profile),
        ModelRequestParameters(output_mode="native", output_object=schema),
    )


def _anthropic(
    endpoint: Endpoint, question: Question, http: httpx2.AsyncClient
) -> tuple[Model, ModelRequestParameters]:
    """Set up an Anthropic model, and how it is to give its answer.

    It answers with a tool, since only some of these models take a JSON schema.
    """
    client = AsyncAnthropic(
        api_key=_NO_KEY,
        base_url=endpoint.url,
        http_client=http,
        max_retries=0,
        timeout=None,
        open_telemetry=False,
    )
    tool = ToolDefinition(
        name="answer",
        description="Give your answer.",
        parameters_json_schema=question.schema,
        kind="output",
    )
    return (
        AnthropicModel(endpoint.name, provider=AnthropicProvider(anthropic_client=client)),
        ModelRequestParameters(output_mode="tool", output_tools=[tool], allow_text_output=False),
    )


def _reply(question: Question, response: ModelResponse) -> Reply:
    """Convert the model's response into our reply, with its token counts."""
    said = "".join(part.content for part in response.parts if isinstance(part, TextPart))
    texts = (said, *(call.args_as_json_str() for call in response.tool_calls))
    return Reply(
        texts=texts,
        input_tokens=_tokens(response.usage.input_tokens, question.instructions, question.text),
        output_tokens=_tokens(response.usage.output_tokens, *texts),
        fault=_FAULTS.get(response.finish_reason or "", ""),
    )


def _tokens(reported: int, *texts: str) -> int:
    """Return the reported token count if it is credible, else estimate it from the texts."""
    is_credible = 0 < reported < 10_000_000
    return reported if is_credible else sum(map(len, texts)) // _CHARACTERS_PER_TOKEN


def _describe(error: Exception, options: _Options) -> str:
    """Say in a sentence why a call to the model failed."""
    if isinstance(error, TimeoutError):
        return f"The model did not answer within {options.seconds} seconds."
    cause: BaseException | None = error
    while cause and not isinstance(cause, httpx2.TransportError):
        cause = cause.__cause__
    if cause:
        return (
            f"The connection to the model's server failed ({type(cause).__name__}). "
            "Check that it is running, and SELFIMPROVE_MODEL_URL."
        )
    return (
        f"The server's reply could not be read ({type(error).__name__}). "
        "Check that SELFIMPROVE_MODEL_URL is the address of its API."
    )
