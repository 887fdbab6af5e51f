"""Pictures of houses and of runs."""
