"""The Camunda 8 recipe, against the models of Camunda's own SDK."""

from camunda_orchestration_sdk.models import (
    ElementInstanceResultType,
    ElementInstanceSearchQuery,
    ElementInstanceSearchQueryResult,
)

from tests.integration.test_histories import EVENTS, camunda8, events_of

KEY = "2251799813685249"
REQUIRED = {
    **dict.fromkeys(("processInstanceKey", "elementInstanceKey", "processDefinitionKey"), KEY),
    "processDefinitionId": "loans",
    "tenantId": "<default>",
    "hasIncident": False,
    "incidentKey": None,
    "rootProcessInstanceKey": None,
}


def as_the_sdk_writes(items):
    page = {"totalItems": len(items), "hasMoreTotalItems": False, "startCursor": None, "endCursor": None}
    rows = [item | REQUIRED | {"elementName": item["elementName"] or ""} for item in items]
    result = ElementInstanceSearchQueryResult.from_dict({"items": rows, "page": page})
    assert not any(part.additional_properties for part in (result.page, *result.items))
    return result.to_dict()


def test_the_recipes_query_has_only_fields_that_the_api_knows():
    body = {"filter": {"processInstanceKey": KEY}, "page": {"limit": 10_000}}
    query = ElementInstanceSearchQuery.from_dict(body)
    assert (query.filter_.process_instance_key, query.page.limit) == (KEY, 10_000)


def test_a_search_result_is_read(server):
    assert events_of(server, as_the_sdk_writes(camunda8()["items"])) == EVENTS


def test_of_all_its_kinds_only_work_is_a_step(server):
    row = camunda8()["items"][1]
    rows = [row | {"type": kind.value, "elementName": kind.value} for kind in ElementInstanceResultType]
    tasks = (
        f"{kind}_TASK" for kind in ("BUSINESS_RULE", "MANUAL", "RECEIVE", "SCRIPT", "SEND", "SERVICE", "USER")
    )
    steps = {event["activity"] for event in events_of(server, as_the_sdk_writes(rows))}
    assert steps == {"TASK", "CALL_ACTIVITY", *tasks}
