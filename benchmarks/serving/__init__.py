"""One worker under load."""
