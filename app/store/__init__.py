"""The database: its schema, its connections, and what each request writes to it."""
