"""The page of API routes, from the endpoints and their OpenAPI description."""

import re
from itertools import groupby

from tests.tools.references.markdown import table

TITLE = "Routes"
_ROLES = {"READ": "any", "RECORD": "agent, owner", "DECIDE": "owner", "ADMINISTER": "admin"}
_PAGING = ("limit", "offset")


def sections():
    yield (
        "Paths are under `/api/v1`, unless they start with `/api`. Required fields are bold. "
        "[Using the API](api.md) has what all routes share."
    )
    for tag, rows in groupby(_rows(), key=lambda row: row[0]):
        yield f"## {tag.capitalize()}"
        yield table(("Route", "Role", "Takes", "Does"), [row[1:] for row in rows])


def _rows():
    from selfimprove.api import api

    schema = api.get_openapi_schema()
    roles = {
        api.get_openapi_operation_id(operation): _ROLES[operation.auth_callbacks[0].permission.name]
        for router in api._get_bound_routers()
        for view in router.path_operations.values()
        for operation in view.operations
    }
    rows = [
        (
            route["tags"][0],
            f"`{method.upper()} {path.removeprefix('/api/v1').replace('{pk}', '{id}')}`",
            roles[route["operationId"]],
            ", ".join(_fields(route, schema["components"]["schemas"])),
            f"{route['summary'].capitalize()}. {route.get('description', '')}",
        )
        for path, methods in schema["paths"].items()
        for method, route in methods.items()
    ]
    return sorted(rows, key=lambda row: row[0])


def _fields(route, schemas):
    query = {it["name"]: it["required"] for it in route["parameters"] if it["in"] == "query"}
    is_paged = query.keys() >= set(_PAGING)
    fields = {name: query[name] for name in query if not (is_paged and name in _PAGING)}
    for name in re.findall(r"#/components/schemas/(\w+)", str(route.get("requestBody"))):
        body = schemas[name]
        fields |= {field: field in body.get("required", ()) for field in body["properties"]}
    return [f"**`{name}`**" if is_required else f"`{name}`" for name, is_required in fields.items()]
