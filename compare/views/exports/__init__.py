"""Files for other programs: CSV, Markdown, JUnit, ATIF, and scenarios that replay a trial."""
