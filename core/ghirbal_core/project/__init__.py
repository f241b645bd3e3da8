"""An open project: its database, settings, item index and scores."""
