"""Takes traffic that another tool captured into a folder, as if it had been browsed through the addon."""
