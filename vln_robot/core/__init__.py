"""Poses, errors, files and settings: what every other package uses."""
