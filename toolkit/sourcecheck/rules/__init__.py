"""Step 4: compare what was recorded with a model.

Read `reading` first, for the terms, and then `judge`, which applies the rest in this order:

    What does it compute?       match, forward; if nothing fits, unmatched, unknown, errors
    Does that count?            relevance, doubts
    Is each part right?         examine, training, sampling, newton, autograd
    Do the parts agree?         pairing, expect, predictors
    Does the whole work?        crashes, unset, settings, whole_training
    Is the text sound?          unfinished, argument_order, unpacking
"""
