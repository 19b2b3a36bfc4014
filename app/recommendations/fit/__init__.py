"""Training only: nothing here is imported by the service."""
