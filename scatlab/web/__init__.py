"""The game in a browser: a local server, and the page in `static/` that shows what the server tells it."""
