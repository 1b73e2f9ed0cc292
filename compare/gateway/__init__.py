"""A local Messages API that plays a script or forwards to a live API, and records everything."""
