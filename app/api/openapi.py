"""The OpenAPI document: FastAPI's, with the keys, the problem documents and working examples."""

import copy
from collections.abc import Iterator
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.constants import REF_TEMPLATE
from fastapi.routing import APIRoute
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import NamedTupleSchema

from app.api.access import role_needed
from app.api.examples import example_bodies, example_parameters
from app.api.problems import MEDIA_TYPE
from app.service.models import Models

Json = dict[str, Any]

PUBLIC = ("/healthz", "/readyz")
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
    for path, method, operation in _operations(document):
        _describe_refusals(path, method, operation)
        for parameter in operation.get("parameters", ()):
            if parameter["name"] in parameters:
                parameter["example"] = parameters[parameter["name"]]
        if method == "post":
            operation["parameters"] = [IDEMPOTENCY_KEY]
            operation["requestBody"]["content"]["application/json"]["example"] = bodies[path]
    return document


def _answer_schemas(app: FastAPI) -> Json:
    routes = [route for route in app.routes if isinstance(route, APIRoute) and route.response_model]
    _, schemas = TypeAdapter.json_schemas(
        [(route.unique_id, "serialization", TypeAdapter(route.response_model)) for route in routes],
        ref_template=REF_TEMPLATE,
        schema_generator=TuplesAsObjects,
    )
    return dict(schemas["$defs"])


def _operations(document: Json) -> Iterator[tuple[str, str, Json]]:
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            yield path, method, operation


def _describe_refusals(path: str, method: str, operation: Json) -> None:
    operation["responses"].pop("422", None)
    operation["responses"]["4XX"] = {"description": "The request is at fault; `detail` says how.", **PROBLEM}
    operation["responses"]["503"] = {
        "description": "Overloaded, or the database is down; send it again.",
        **PROBLEM,
    }
    if path not in PUBLIC:
        operation["security"] = [{scheme: []} for scheme in SECURITY_SCHEMES]
        operation["description"] += f"\n\nNeeds the role `{role_needed(method.upper(), path)}`."
