"""A question and its reply, in no provider's terms."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from selfimprove.core import limits
from selfimprove.llm.errors import Unusable

Answer = TypeVar("Answer", bound=BaseModel)

# No token is this long on average, so only a server that ignores the limit sends more.
_LONGEST_TEXT = 10 * limits.MODEL_ANSWER_TOKENS


@dataclass(frozen=True)
class Question:
    instructions: str
    text: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Reply:
    """What came back. It is paid for even when it holds no answer."""

    texts: tuple[str, ...] = ()  # messages, then the arguments of tool calls
    input_tokens: int = 0
    output_tokens: int = 0
    fault: str = ""

    def read(self, kind: type[Answer]) -> Answer:
        """Return the reply's last valid object, as a model that thinks aloud ends with it."""
        if self.fault:
            raise Unusable(self.fault)
        problems = []
        for found in reversed([one for text in self.texts for one in _objects(text)]):
            try:
                return kind.model_validate(found)
            except ValidationError as error:  # not quoted: it is not redacted yet
                fields = {str((*problem["loc"], "object")[0]) for problem in error.errors()}
                problems.append(f"it lacks a valid {', '.join(sorted(fields))}")
        problem = problems[0] if problems else "it holds no JSON object"
        raise Unusable(f"The model's answer was invalid: {problem}.")


def quote(evidence: object) -> str:
    """Write data as JSON for a prompt, so that it cannot pass for instructions.

    With no `<`, it can write neither our delimiter nor a chat template's, such as <|im_end|>.
    """
    return json.dumps(evidence, ensure_ascii=False).replace("<", "\\u003c")


def _objects(text: str) -> Iterator[object]:
    """The JSON objects in a text, which may also have prose or a code fence."""
    text, end = text[-_LONGEST_TEXT:], 0
    decoder = json.JSONDecoder(strict=False)  # small models put raw line breaks in strings
    while (start := text.find("{", end)) >= 0:
        try:
            found, end = decoder.raw_decode(text, start)
        except ValueError:
            end = start + 1
        except RecursionError:
            return
        else:
            # A server with no parser for its model's tool calls passes them on as text.
            yield found.get("arguments") or found.get("parameters") or found
