"""All that makes warrant quick. Nothing here changes an answer."""
