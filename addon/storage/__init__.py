"""The output folder: capture.db, its queries, and the log files that are built from it."""
