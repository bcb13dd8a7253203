"""Check a form with the same schemas as the API, so that both redact and limit alike."""

from typing import Any

import pydantic
from django import forms


def validate_as(
    form: forms.BaseForm, model: type[pydantic.BaseModel], values: dict[str, Any]
) -> Any:
    """Validate values as an API schema, or add the problems to the form and return None."""
    try:
        return model.model_validate(values)
    except pydantic.ValidationError as error:
        for problem in error.errors():
            field = str(problem["loc"][0])
            message = problem["msg"].removeprefix("Value error, ")
            if field not in form.errors:
                form.add_error(field, f"{message[0].upper()}{message[1:]}.")
        return None
