"""Writers of the log's formats. Each turns one entry into bytes."""
