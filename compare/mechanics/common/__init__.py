"""What several mechanics share."""
