"""Steps as velocities, and when not to move. Nothing here has a clock or knows of ROS."""
