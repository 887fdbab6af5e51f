"""A run's rules and messages, with no ROS and no clock of its own."""
