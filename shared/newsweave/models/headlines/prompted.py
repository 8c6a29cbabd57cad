"""The LLM, asked for a headline."""

from collections.abc import Sequence
from dataclasses import dataclass

from newsweave.models.headlines.proposer import Assignment
from newsweave.models.llm import Llm
from newsweave.models.prompts import render_prompt

MAX_TOKENS = 40


@dataclass
class PromptedWriter:
    llm: Llm
    name: str

    def propose(self, assignments: Sequence[Assignment]) -> list[list[str]]:
        prompts = (
            render_prompt("newsweave.models.headlines", "headline", **vars(each)) for each in assignments
        )
        return [self.llm.chat(prompt, MAX_TOKENS).lines[:1] for prompt in prompts]
