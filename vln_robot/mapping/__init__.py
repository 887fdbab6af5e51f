"""What the robot has seen of the space round it."""
