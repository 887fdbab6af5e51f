"""Bundles on disk, and the inference sessions that run them."""
