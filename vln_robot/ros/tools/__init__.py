"""What watches or starts the nodes: the survey for `doctor`, the recorder, and the demo."""
