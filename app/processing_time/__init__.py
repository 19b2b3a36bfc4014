"""How long the next step will take, and what makes that uncertain."""
