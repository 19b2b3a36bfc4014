"""A model's rules, as its bundle holds them."""

from pydantic import TypeAdapter

from app.declare.rule import Rule

RULES_FILE = "rules.json"
STORED_RULES = TypeAdapter(list[Rule])
