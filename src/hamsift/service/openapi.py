"""Describes the routes in OpenAPI 3.1."""

from importlib.metadata import version
from typing import Any

import msgspec

from hamsift.backend import Queued
from hamsift.service import schema
from hamsift.service.access import Right
from hamsift.service.exchange import MAIL
from hamsift.service.routes import ROUTES, Route

Json = dict[str, Any]

SECURITY: dict[Right | None, list[Json]] = {
    None: [],
    Right.CLASSIFY: [{}, {"token": []}],
    Right.TEACH: [{"token": []}],
}


def document() -> Json:
    schemas: Json = {}
    paths: Json = {}
    for route in ROUTES:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "hamsift", "version": version("hamsift")},
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(route: Route, schemas: Json) -> Json:
    operation = {
        "operationId": route.handler.__name__,
        "description": route.handler.__doc__ or "",
        "security": SECURITY[route.right],
        "parameters": _parameters(route),
        "responses": _responses(route, schemas),
    }
    if route.body:
        content = _json([route.body.shape], schemas)
        if MAIL in route.body.media_types:
            content[MAIL.decode()] = {"schema": {"type": "string", "format": "binary"}}
        operation["requestBody"] = {"required": True, "content": content}
    return operation


def _parameters(route: Route) -> list[Json]:
    fields = msgspec.json.schema(route.query)["$defs"][route.query.__name__]["properties"]
    # A query has no null: a parameter that may be None is simply left out.
    parameters = [
        {"name": name, "in": "query", "schema": field.get("anyOf", [field])[0]}
        for name, field in fields.items()
    ]
    if "{id}" in route.path:
        name = msgspec.json.schema(schema.Name)
        parameters.append({"name": "id", "in": "path", "required": True, "schema": name})
    return parameters


def _responses(route: Route, schemas: Json) -> Json:
    done = [shape for shape in route.replies if shape is not Queued]
    text = {"text/plain": {"schema": {"type": "string"}}}
    problem = _json([schema.Problem], schemas)
    responses = {
        "200": {"description": "Done.", "content": _json(done, schemas) if done else text},
        "4XX": {"description": "Refused, with the cause.", "content": problem},
        "503": {"description": "The store or broker is away; try again.", "content": problem},
    }
    if Queued in route.replies:
        queued = _json([Queued], schemas)
        responses["202"] = {"description": "Queued on Kafka.", "content": queued}
    return responses


def _json(shapes: list[type], schemas: Json) -> Json:
    """JSON content in any of the shapes, whose definitions are added to `schemas`."""
    references, definitions = msgspec.json.schema_components(
        shapes, ref_template="#/components/schemas/{name}"
    )
    schemas.update(definitions)
    either = references[0] if len(references) == 1 else {"anyOf": references}
    return {"application/json": {"schema": either}}
