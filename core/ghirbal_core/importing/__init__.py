"""Adding items to a project and removing them."""
