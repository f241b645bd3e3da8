"""The lock that serialises item inserts and deletes."""

import threading

# Item ids are sequential, so inserts and deletes must be serialised.
item_write_lock = threading.RLock()
