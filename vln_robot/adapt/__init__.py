"""Teaching encoders to give, through another camera, the features of the reference camera."""
