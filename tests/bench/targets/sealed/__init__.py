"""Applications that the product is never tuned on. Look only at their totals.

Once you have read what a crawl missed, held or harmed in one of them, it is open: move it up a folder, and
seal another.
"""
