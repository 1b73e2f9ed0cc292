"""Ways to look at a stored run. None imports an agent or the gateway."""
