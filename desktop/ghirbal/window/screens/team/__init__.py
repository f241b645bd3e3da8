"""The Team screen: splitting a project, merging its copies, and inter-reviewer agreement."""
