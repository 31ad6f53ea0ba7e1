"""Playing tables in chunks of games, on threads or on Dask."""
