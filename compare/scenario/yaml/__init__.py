"""Read the YAML that people write, and word each mistake with its file and line."""
