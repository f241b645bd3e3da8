"""Detecting a project file's format version, and migrating an older one."""

from pathlib import Path

from ghirbal_core.store.database import (
    APPLICATION_ID,
    Database,
    create_database_atomically,
)
from ghirbal_core.store.decisions import compute_missing_consensus
from ghirbal_core.store.imports import delete_unfinished_imports
from ghirbal_core.store.reviewers import unify_reviewer_names
from ghirbal_core.store.transaction import Transaction
from ghirbal_resources.messages import GhirbalError

FORMAT_VERSION = 2
MIGRATIONS_DIRECTORY = Path(__file__).parent / "migrations"


def is_format_outdated(database: Database) -> bool:
    format_version = int(str(database.read_pragma("user_version")))
    if format_version > FORMAT_VERSION:
        raise GhirbalError(
            "{path} has project format {found}, and this Ghirbal reads up to {known}. "
            "Install a newer Ghirbal.",
            path=database.path,
            found=format_version,
            known=FORMAT_VERSION,
        )
    return format_version < FORMAT_VERSION


def run_migrations(database: Database) -> None:
    from alembic import command  # slow to import, and seldom needed
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS_DIRECTORY).replace("%", "%%"))
    with database.begin_transaction() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, str(FORMAT_VERSION))
        _update_derived_data(Transaction(connection))
        connection.exec_driver_sql(f"PRAGMA application_id={int.from_bytes(APPLICATION_ID)}")
        connection.exec_driver_sql(f"PRAGMA user_version={FORMAT_VERSION}")


def _update_derived_data(transaction: Transaction) -> None:
    """Apply the rules of the current format, which a migration script cannot depend on."""
    delete_unfinished_imports(transaction)
    unify_reviewer_names(transaction)
    compute_missing_consensus(transaction)


def upgrade_database(source: Database, target_path: Path) -> None:
    """Migrate a copy of `source`, check its integrity, and move it to `target_path`."""
    with create_database_atomically(target_path, source) as database:
        source.close()  # Windows does not replace an open file
        run_migrations(database)
