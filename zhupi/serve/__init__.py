"""The web application on Ray Serve: the HTTP API, the protocol of editors, and the page."""
