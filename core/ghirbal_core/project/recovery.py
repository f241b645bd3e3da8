"""Backup listing and restoration for a closed project: the part of the store that front
ends use.
"""

from ghirbal_core.store.backups import Backup, list_backups
from ghirbal_core.store.database import CorruptDatabaseError
from ghirbal_core.store.project_file import restore_backup

__all__ = ["Backup", "CorruptDatabaseError", "list_backups", "restore_backup"]
