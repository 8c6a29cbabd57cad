def told(narrative):
    return [sentence.text for sentence in narrative.sentences]


def on(day, body, hour=12, **fields):
    """An article of that day in March 2025."""
    return {"body": body, "published_at": f"2025-03-{day:02}T{hour:02}:00:00Z"} | fields
