"""How long the next step will take: its facts, their encoding, and the forest's answer."""
