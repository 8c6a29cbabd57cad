"""What a sender is told about the items that it sent."""

from pydantic import BaseModel, Field


class Problem(BaseModel):
    """Why one item was left out."""

    index: int = Field(description="The item's place in its request or file, from 0.")
    line: int | None = None
    id: str | None = None
    field: str | None = None
    message: str

    def __str__(self) -> str:
        place = f"line {self.line}" if self.line else f"item {self.index + 1}"
        return ": ".join(filter(None, [place, self.field, self.message]))


class Receipt(BaseModel):
    accepted: int = Field(0, description="New items, now stored.")
    updated: int = Field(0, description="Articles that replaced an earlier version.")
    unchanged: int = Field(0, description="Articles that say what is stored already.")
    ids: list[str] = Field([], description="The ids under which the valid articles are kept.")
    skipped: list[Problem] = Field([], description="Items that are not articles, such as pictures.")
    errors: list[Problem] = Field([], description="Faulty items, and those that the version rules refuse.")

    def add(self, part: "Receipt") -> None:
        self.accepted += part.accepted
        self.updated += part.updated
        self.unchanged += part.unchanged
        self.ids += part.ids
        self.errors += part.errors

    def __str__(self) -> str:
        return (
            f"{self.accepted} accepted, {self.updated} updated, {self.unchanged} unchanged, "
            f"{len(self.skipped)} skipped, {len(self.errors)} refused"
        )
