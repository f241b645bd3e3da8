"""All SQL: the project file, its backups and its caches."""
