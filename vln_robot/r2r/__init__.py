"""Room-to-Room on its navigation graphs: panoramic agents, with and without LEO."""
