"""Which nodes the launch files start, and with which parameters."""
