"""What the nodes share: parameters, subscribers, TF and message conversion."""
