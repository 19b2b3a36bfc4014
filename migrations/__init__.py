"""Alembic migrations, installed as the package `counterflow_migrations`."""
