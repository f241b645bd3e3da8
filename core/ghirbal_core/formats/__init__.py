"""Reading and writing data files. This package does not depend on projects."""
