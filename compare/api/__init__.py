"""What we know of the Messages API. Only this package reads or writes its raw JSON."""
