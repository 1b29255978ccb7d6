"""Drives Chromium: finding and starting it, its tabs, and the exploration of one page."""
