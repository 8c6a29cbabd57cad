class SetupError(Exception):
    """The operator must change something. The message says what, and needs no traceback."""


class Unavailable(Exception):
    """A dependency is down or overloaded. The work is retried and never dead-lettered.

    Callers over HTTP see the message only up to a colon, since a cause may name hosts, users and paths.
    """


class Unstorable(ValueError):
    """The database refuses a value, such as text with a NUL in it. Trying again cannot help."""
