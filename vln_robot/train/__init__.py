"""Training a navigator in a simulated world."""
