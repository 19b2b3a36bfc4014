"""Declare constraints as automata: checking, mining and .decl files."""
