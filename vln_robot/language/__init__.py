"""Instructions as tokens."""
