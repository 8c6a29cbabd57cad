"""Settings, and the errors that an operator can act on."""
