"""Routes through a scene: their splits, their oracle and their words."""
