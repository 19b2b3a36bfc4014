"""The database: tables, the audit writer and queries."""
