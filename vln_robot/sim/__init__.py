"""Simulated worlds and their episodes."""
