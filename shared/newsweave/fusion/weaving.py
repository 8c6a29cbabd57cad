"""Makes one text of the LLM's sound sentences and, where something is missing, the plan's own."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace

from newsweave.fusion.extractive import extract
from newsweave.fusion.facts import stems_of
from newsweave.fusion.plan import Fact, Plan
from newsweave.fusion.planning.draft import MAX_WORDS
from newsweave.fusion.review import MIN_TOLD, Written
from newsweave.nlp.words import length_in_words, share_found
from newsweave.schemas.narrative import Sentence

# A sentence repeats what came before if this share of its content words has been said.
REPEATED = 0.8
# Frames and joining words come on top of the plan's limit.
SPARE_WORDS = 15
Reject = Callable[[str, str], None]


def untold(plan: Plan, written: Sequence[Written]) -> list[Fact]:
    """Of the opening, all that must be told, and what a rejected sentence was to tell."""
    sound = [each for each in written if each.is_sound]
    told = {fact for each in sound for fact in each.tells}
    said = stems_of(each.passage for each in sound)
    wanted = {*plan.facts[:2], *(fact for each in written if not each.is_sound for fact in each.facts)}
    needing_a_date = {fact.entry for fact in plan.facts if fact.must_tell}
    return [
        fact
        for fact in plan.facts
        if fact not in told
        if fact.must_tell
        or (fact.frame == "earlier" and fact.entry in needing_a_date)
        or (fact in wanted and share_found(fact.passage.stems, said) < 1 - MIN_TOLD)
    ]


def woven(plan: Plan, written: Sequence[Written], reject: Reject) -> list[Sentence]:
    """Empty if the extracts are to be served whole."""
    written, skipped = list(written), set[Fact]()
    if not any(each.sentence and each.sentence.generated for each in written):
        return []
    while flaw := _first_flaw(text := _with_stand_ins(plan, written, skipped), plan, written):
        flawed, reason = flaw
        if flawed in written:
            reject(flawed.passage.text, reason)
            written[written.index(flawed)] = replace(flawed, sentence=None)
        elif flawed.facts[0].must_tell or flawed.main is plan.facts[0]:
            reject(" ".join(each.passage.text for each in text), f"With the sources' own sentences: {reason}")
            return []
        else:
            skipped.add(flawed.facts[0])
    for each in written:
        if each.sentence and each.sentence.generated and each not in text:
            reject(each.passage.text, "It leaves out part of what must be told.")
    sentences = [each.sentence for each in text if each.sentence]
    if sum(length_in_words(each.text) for each in sentences) > MAX_WORDS + SPARE_WORDS:
        reject(" ".join(each.text for each in sentences), "It is too long.")
        return []
    return sentences if any(each.generated for each in sentences) else []


def _with_stand_ins(plan: Plan, written: Sequence[Written], skipped: Container[Fact]) -> list[Written]:
    """A repair or an extract takes the place of the sentences that tried to tell its fact."""
    text = [each for each in written if not each.is_repair]
    repairs = {
        each.main: each for each in written if each.is_repair and each.is_sound and each.main in each.tells
    }
    while fact := next((each for each in untold(plan, text) if each not in skipped), None):
        tries = [
            at
            for at, each in enumerate(text)
            if each.main is fact or (fact in each.facts and not each.is_repair)
        ]
        is_in_place = tries and tries[0] > 0 and fact is not plan.facts[0]
        place = tries[0] if is_in_place else _place_after(fact, text, plan)
        text = [replace(each, sentence=None) if at in tries else each for at, each in enumerate(text)]
        text.insert(place, repairs.get(fact) or _own(fact, plan))
    return [each for each in text if each.is_sound]


def _own(fact: Fact, plan: Plan) -> Written:
    return Written(fact.passage, [fact], [fact], extract(fact, plan))


def _place_after(fact: Fact, text: Sequence[Written], plan: Plan) -> int:
    """Behind the sentence that tells the nearest of the plan's earlier facts. The lead has none."""
    for before in reversed(plan.facts[: plan.facts.index(fact)]):
        if places := [at for at, each in enumerate(text) if each.is_sound and before in each.facts]:
            return places[-1] + 1
    return 0


def _first_flaw(
    text: Sequence[Written], plan: Plan, written: Sequence[Written]
) -> tuple[Written, str] | None:
    flaws = ((each, _flaw(each, text[:at], plan, written)) for at, each in enumerate(text))
    return next(((each, reason) for each, reason in flaws if reason), None)


def _flaw(this: Written, earlier: Sequence[Written], plan: Plan, written: Sequence[Written]) -> str | None:
    """Why it would not read well after the earlier sentences."""
    fact, passage = this.facts[0], this.passage
    if not earlier and plan.facts[0] not in this.facts:
        return "It does not open with the news."
    if fact.entry is plan.focal and any(each.facts[0].frame == "earlier" for each in earlier):
        return "It would read as part of the earlier report."
    said = stems_of(each.passage for each in earlier)
    is_needed = any(
        each.must_tell and all(each not in other.tells for other in earlier) for each in this.tells
    )
    if share_found(passage.stems, said) >= REPEATED and not is_needed:
        return "It repeats what has been said."
    dated = {each.entry for each in plan.facts if each.frame == "earlier"}
    in_view = {each.entry for each in this.facts if each.frame} | {
        each.entry for before in earlier[-1:] for each in before.facts
    }
    if any(each.entry in dated - in_view for each in this.facts):
        return "It tells an earlier report without its date."
    if earlier and passage.leans >= 0.5:
        at = plan.facts.index(fact)
        follows_its_fact = not {fact, *plan.facts[max(at - 1, 0) : at]}.isdisjoint(earlier[-1].facts)
        is_in_place = (
            this in written[1:] and not this.is_repair and written[written.index(this) - 1] is earlier[-1]
        )
        if not (follows_its_fact or (is_in_place and fact.passage.leans < 0.5)):
            return "It leans on a sentence that does not come before it."
    text = " ".join(each.passage.text for each in (*earlier, this))
    for name in (name.text for name in passage.names if name.kind == "person" and " " not in name.text):
        introduced = plan.facts[: plan.facts.index(fact) + 1]
        full = [
            each.text for own in introduced for each in own.passage.names if each.text.endswith(f" {name}")
        ]
        if full and not any(each.split()[-2] in text for each in full):
            return f"It does not say who {name} is."
    return None
