"""The operations, with no HTTP in them."""
