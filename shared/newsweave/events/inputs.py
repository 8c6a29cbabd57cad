"""Topics that publishers write to."""

from newsweave.events.topic import InputTopic

ARTICLES_IN = InputTopic("articles.in")
INTERACTIONS_IN = InputTopic("interactions.in")
