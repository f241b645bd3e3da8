"""The Trends screen, the report dialog and the PDF renderer."""
