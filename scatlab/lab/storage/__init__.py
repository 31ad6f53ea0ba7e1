"""The folder of results: its manifest, checkpoints, Parquet files and CSV export."""
