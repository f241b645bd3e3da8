"""The desktop GUI. Its layers, lowest first: toolkit, state, components, screens, application."""
