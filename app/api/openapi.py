"""The OpenAPI document: FastAPI's, with the keys, the problem documents and working examples."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.constants import REF_TEMPLATE
from fastapi.routing import RouteContext, iter_route_contexts
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import NamedTupleSchema

from app.api.problems import MEDIA_TYPE
from app.api.routing import policy_of
from app.service.capability import Capability
from app.service.models import Models

JsonObject = dict[str, Any]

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

    def named_tuple_schema(self, schema: NamedTupleSchema) -> JsonObject:
        properties = {field["name"]: self.generate_inner(field["schema"]) for field in schema["fields"]}
        return {"type": "object", "properties": properties, "required": list(properties)}


def describe(app: FastAPI, models: Models, capabilities: Sequence[Capability]) -> JsonObject:
    document = copy.deepcopy(FastAPI.openapi(app))
    components = document["components"]
    components["schemas"] |= _answer_schemas(app)
    components["securitySchemes"] = SECURITY_SCHEMES
    for unused in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(unused, None)
    # The model with the most parts gives the most examples that work.
    bundle = max((model.bundle for model in models), key=lambda each: (len(each.files), each.name))
    examples = {
        path: each for capability in capabilities for path, each in capability.examples(bundle).items()
    }
    for route, method, operation in _operations(app, document):
        _describe_refusals(policy_of(route).role, operation)
        _add_example(operation, examples.get(route.path or "", {}), bundle.name)
        if method != "get":
            operation.setdefault("parameters", []).append(IDEMPOTENCY_KEY)
    return document


def _answer_schemas(app: FastAPI) -> JsonObject:
    routes = [route for route in iter_route_contexts(app.routes) if getattr(route, "response_model", None)]
    _, schemas = TypeAdapter.json_schemas(
        [(route.unique_id, "serialization", TypeAdapter(route.response_model)) for route in routes],
        ref_template=REF_TEMPLATE,
        schema_generator=TuplesAsObjects,
    )
    return dict(schemas["$defs"])


def _operations(app: FastAPI, document: JsonObject) -> Iterator[tuple[RouteContext, str, JsonObject]]:
    for route in iter_route_contexts(app.routes):
        for method in map(str.lower, route.methods or ()):
            if operation := document["paths"].get(route.path_format, {}).get(method):
                yield route, method, operation


def _add_example(operation: JsonObject, example: JsonObject, model: str) -> None:
    if "requestBody" in operation and example:
        operation["requestBody"]["content"]["application/json"]["example"] = example
    for parameter in operation.get("parameters", ()):
        if value := {"name": model, **example}.get(parameter["name"]):
            parameter["example"] = value


def _describe_refusals(role: str, operation: JsonObject) -> None:
    operation["responses"].pop("422", None)
    operation["responses"]["4XX"] = {"description": "The request is at fault; `detail` says how.", **PROBLEM}
    operation["responses"]["503"] = {
        "description": "Overloaded, or the database is down; send it again.",
        **PROBLEM,
    }
    if role != "public":
        operation["security"] = [{scheme: []} for scheme in SECURITY_SCHEMES]
        operation["description"] = f"{operation.get('description', '')}\n\nNeeds the role `{role}`."
