"""The ways of deciding where to go, behind one interface."""
