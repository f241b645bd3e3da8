"""Project-independent Qt helpers: localisation, themes, widgets, commands and async jobs."""
