"""The errors that users are meant to read: each names its cause and its cure."""


class VlnError(Exception):
    """Something failed although the input was sound. The command line exits with 1."""


class InputError(VlnError, ValueError):
    """An argument, message or file is unusable. The command line exits with 2."""


class ProfileError(InputError):
    """A camera profile is missing, damaged, or was made for another model or camera."""


class PolicyError(InputError):
    """A policy can't be loaded, raised an exception, or gave an unusable command."""
