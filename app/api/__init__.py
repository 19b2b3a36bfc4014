"""HTTP: routes, schemas, keys and problem documents."""
