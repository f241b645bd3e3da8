"""Author name lookup, used only to mask names in exports and reports."""

from sqlalchemy import Connection, func, select

from ghirbal_core.store.schema import items


def get_author_names(connection: Connection) -> list[str]:
    author = func.json_extract(items.c.details, "$.author")
    query = select(author).where(items.c.details.contains('"author"')).distinct()
    return [str(name) for name in connection.scalars(query) if name]
