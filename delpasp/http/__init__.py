"""An expert over HTTP: the server and its client."""
