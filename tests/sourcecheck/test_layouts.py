"""The inputs that a learner's code is given."""

import numpy as np
import pytest

from logitproof.sourcecheck.bind import layouts
from logitproof.sourcecheck.bind.names import Role
from logitproof.sourcecheck.models.cases import gentle
from logitproof.sourcecheck.models.quantities import right

BINARY = layouts.BATCHES | layouts.ONE_SAMPLE | layouts.SETS_OF_ONE | layouts.ONE_FEATURE


@pytest.mark.parametrize("role", ["X", "Y", "W", "B", "W2", "PROBABILITY", "LOGIT"])
@pytest.mark.parametrize(("shapes", "k"), [(BINARY, 1), (layouts.SOFTMAX, 4)], ids=["2", "4"])
def test_an_input_shares_no_memory_with_its_case(role, shapes, k):
    for _, layout in layouts.layouts(shapes, [(2, k)], ["array", "matrix"]):
        case = gentle(layout.size)[0]
        case = case.samples([0]) if layout.per_sample else case
        value = layout.value(Role[role], case)
        kept = case.w, case.b, case.X, case.Y, *right(case).values()
        assert not any(np.shares_memory(value, array) for array in kept), layout
