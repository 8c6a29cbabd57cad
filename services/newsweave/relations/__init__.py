"""Indexes articles, links related ones and groups them into stories."""
