"""The newsweave command, which composes the services."""
