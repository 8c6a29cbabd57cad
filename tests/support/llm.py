from newsweave.models.llm import Reply


class ScriptedLlm:
    """Gives a chosen reply, which no real model can be made to do."""

    def __init__(self, reply, cut_off=False):
        self.reply = reply
        self.cut_off = cut_off
        self.prompts = []

    def chat(self, messages, max_tokens):
        self.prompts.append(messages)
        return Reply(self.reply() if callable(self.reply) else self.reply, "scripted", self.cut_off)
