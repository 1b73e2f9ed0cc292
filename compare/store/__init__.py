"""A run's folder, and the records and results in it. docs/architecture.md lists its files."""
