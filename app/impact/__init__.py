"""Whether advice helps: a randomised control group, and its comparison with the advised cases."""
