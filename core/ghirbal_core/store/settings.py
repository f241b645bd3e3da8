"""Key-value settings stored in the project file."""

from typing import Any

from sqlalchemy import Connection, bindparam, select
from sqlalchemy.dialects.sqlite import insert

from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.config import ProjectConfig
from ghirbal_core.store.schema import settings
from ghirbal_core.store.transaction import Transaction

_VALUE_QUERY = select(settings.c.value).where(settings.c.name == bindparam("name"))


def read_setting(connection: Connection, name: str, default: Any = None) -> Any:
    value = connection.scalar(_VALUE_QUERY, {"name": name})
    return default if value is None else value


def write_setting(connection: Connection, name: str, value: object) -> None:
    connection.execute(
        insert(settings)
        .values(name=name, value=value)
        .on_conflict_do_update(index_elements=["name"], set_={"value": value})
    )


def read_config(connection: Connection) -> ProjectConfig:
    query = select(settings).where(settings.c.name.in_(ProjectConfig().to_settings()))
    return ProjectConfig.from_settings({row[0]: row[1] for row in connection.execute(query)})


def write_config(transaction: Transaction, config: ProjectConfig) -> None:
    previous_config = read_config(transaction.connection)
    for name, value in config.to_settings().items():
        write_setting(transaction.connection, name, value)
    transaction.changes.kinds |= ChangeKind.SETTINGS
    if (config.pack, config.thresholds) != (previous_config.pack, previous_config.thresholds):
        transaction.changes.kinds |= ChangeKind.MODEL
