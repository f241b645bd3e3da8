"""The Refine screen: an expert confirms or corrects suspected label issues."""
