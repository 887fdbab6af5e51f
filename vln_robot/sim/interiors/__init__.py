"""Generator 2: homes as cramped, irregular and cluttered as real ones, from a seed."""
