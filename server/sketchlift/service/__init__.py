"""The headless ZeroMQ server."""
