"""The types that the explorer and the addon share. Nothing here imports mitmproxy."""
