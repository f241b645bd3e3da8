"""The signatures of store functions: queries take a connection, and writes a transaction."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Concatenate

from sqlalchemy import Connection

from ghirbal_core.domain.changes import ChangeSet

type Query[**P, T] = Callable[Concatenate[Connection, P], T]


@dataclass(frozen=True)
class Transaction:
    """An open transaction. Each write function describes its effect in `changes`."""

    connection: Connection
    changes: ChangeSet = field(default_factory=ChangeSet)
