"""Alembic migrations. Revision N makes project format N."""
