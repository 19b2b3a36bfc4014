"""The open cases, scored as of now and in the order in which to work on them."""
