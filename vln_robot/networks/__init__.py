"""The encoders and the navigators, in torch."""
