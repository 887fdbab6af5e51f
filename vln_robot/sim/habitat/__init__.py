"""The bridge to habitat-lab."""
