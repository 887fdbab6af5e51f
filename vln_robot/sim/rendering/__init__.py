"""Triangle meshes, and the camera images and laser scans of them."""
