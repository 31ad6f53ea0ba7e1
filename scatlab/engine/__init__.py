"""The batched tables, the view that agents get, and the compiled loop."""
