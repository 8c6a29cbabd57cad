"""ROUGE in any script. The reference tokeniser, which English gets, drops all but a to z and digits."""

from functools import lru_cache

from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import DefaultTokenizer

from newsweave.nlp.scripts import plain_tokens

KINDS = ["rouge1", "rouge2", "rougeL"]
_ENGLISH = DefaultTokenizer(use_stemmer=True)


@lru_cache(maxsize=50_000)
def _roots(token: str) -> list[str]:
    is_latin = all(letter < "\u0250" for letter in token if letter.isalpha())
    return _ENGLISH.tokenize(token) if is_latin else [token]


class _Tokenizer:
    def tokenize(self, text: str) -> list[str]:
        return [root for token in plain_tokens(text) for root in _roots(token)]


_SCORER = RougeScorer(KINDS, tokenizer=_Tokenizer())


def rouge(reference: str, text: str) -> list[float]:
    """ROUGE-1, -2 and -L F1 with stemming, from 0 to 100."""
    scores = _SCORER.score(reference, text)
    return [100 * scores[kind].fmeasure for kind in KINDS]
