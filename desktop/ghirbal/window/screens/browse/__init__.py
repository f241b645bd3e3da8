"""The Browse screen: a searchable table of all items in a project."""
