"""English instructions for routes through generated houses."""
