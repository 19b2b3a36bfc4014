"""One file to a resource."""
