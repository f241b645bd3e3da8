"""The Import screen: file preview, project creation, the import report and import history."""
