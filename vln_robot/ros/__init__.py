"""The ROS 2 nodes: messages in, calls to the rest of the package, messages out."""
