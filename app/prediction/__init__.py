"""How a case will end, when, and how sure that is."""
