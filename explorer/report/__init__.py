"""report.html: one offline page about an output folder."""
