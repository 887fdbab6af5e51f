"""What is known of a robot: its presets and parameters, `doctor`'s checks, and its recordings."""
