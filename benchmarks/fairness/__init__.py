"""What others' feeds and withdrawals take while one token and one key do their worst."""
