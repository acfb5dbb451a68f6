"""A mesh made ready for use: its face budget, its upright frame and its files."""
