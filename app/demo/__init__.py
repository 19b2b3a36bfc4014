"""A simulated loan process whose true risk is known."""
