from dataclasses import astuple

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from newsweave.nlp.terms import Terms, terms_of


@given(st.text(st.sampled_from("aB 1.,\"“”()[]\n-/:中é'?"), max_size=80) | st.text(max_size=40))
@example("A bus falls into a ravine in Cusco, Peru, on Monday. Érica O'Neill says that 12 are dead.")
def test_any_text_has_terms_which_survive_packing(text):
    terms = terms_of(text, "en")
    assert 0 < terms.brevity <= 1
    np.testing.assert_equal(astuple(Terms.unpacked(terms.packed())), astuple(terms))
