"""The OpenAPI document: FastAPI's, with the keys, the problem documents and working examples."""

import copy
from collections.abc import Iterator
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.constants import REF_TEMPLATE
from fastapi.routing import APIRoute, RouteContext, iter_route_contexts
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import NamedTupleSchema

from app.api.examples import example_bodies, example_parameters
from app.api.problems import MEDIA_TYPE
from app.api.routing import role_of
from app.service.models import Models

Json = dict[str, Any]

SECURITY_SCHEMES = {
    "bearer": {"type": "http", "scheme": "bearer"},
    "apiKey": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
}
IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "A repeat with the same key and body gets the first answer.",
    "schema": {"type": "string"},
}
PROBLEM = {"content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}}


class TuplesAsObjects(GenerateJsonSchema):
    """As `to_json` writes a named tuple; FastAPI would describe an array."""

    def named_tuple_schema(self, schema: NamedTupleSchema) -> Json:
        properties = {field["name"]: self.generate_inner(field["schema"]) for field in schema["fields"]}
        return {"type": "object", "properties": properties, "required": list(properties)}


def describe(app: FastAPI, models: Models) -> Json:
    document = copy.deepcopy(FastAPI.openapi(app))
    components = document["components"]
    components["schemas"] |= _answer_schemas(app)
    components["securitySchemes"] = SECURITY_SCHEMES
    for unused in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(unused, None)
    # The model with the most to show gives the most examples that work.
    bundle = max((model.bundle for model in models), key=lambda each: (bool(each.processing_time), each.name))
    bodies, parameters = example_bodies(bundle), example_parameters(bundle)
    for route, method, operation in _operations(app, document):
        _describe_refusals(role_of(route), operation)
        for parameter in operation.get("parameters", ()):
            if parameter["name"] in parameters:
                parameter["example"] = parameters[parameter["name"]]
        if method != "get":
            operation.setdefault("parameters", []).append(IDEMPOTENCY_KEY)
        if "requestBody" in operation and route.path in bodies:
            operation["requestBody"]["content"]["application/json"]["example"] = bodies[route.path]
    return document


def _answer_schemas(app: FastAPI) -> Json:
    routes = [route for route in app.routes if isinstance(route, APIRoute) and route.response_model]
    _, schemas = TypeAdapter.json_schemas(
        [(route.unique_id, "serialization", TypeAdapter(route.response_model)) for route in routes],
        ref_template=REF_TEMPLATE,
        schema_generator=TuplesAsObjects,
    )
    return dict(schemas["$defs"])


def _operations(app: FastAPI, document: Json) -> Iterator[tuple[RouteContext, str, Json]]:
    for route in iter_route_contexts(app.routes):
        for method in map(str.lower, route.methods or ()):
            if operation := document["paths"].get(route.path_format, {}).get(method):
                yield route, method, operation


def _describe_refusals(role: str, operation: Json) -> None:
    operation["responses"].pop("422", None)
    operation["responses"]["4XX"] = {"description": "The request is at fault; `detail` says how.", **PROBLEM}
    operation["responses"]["503"] = {
        "description": "Overloaded, or the database is down; send it again.",
        **PROBLEM,
    }
    if role != "public":
        operation["security"] = [{scheme: []} for scheme in SECURITY_SCHEMES]
        operation["description"] = f"{operation.get('description', '')}\n\nNeeds the role `{role}`."
