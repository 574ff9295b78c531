"""The known mistakes: planted by the proof, explained in chapter 8, named by `logitproof check`.

To add one, give its name, its fault, what it is, how it shows, the fix and the chapter, then the
steps of `Recipe` that it replaces. Where two entries give the same numbers, the first is named.
An entry with no steps is a kind of mistake with no one formula, which a rule of `check` finds.
"""

import numpy as np

from .._types import Array
from ..manual.cross_entropy import loss, sigmoid, slope
from ._recipe import Fault, Mistake, Recipe, activation, log_loss

__all__ = ["CATALOGUE", "CORRECT", "MISTAKES", "Fault", "Mistake", "Recipe"]

CLASSIFIER = "01-classifier.md"
LIKELIHOOD = "02-likelihood.md"
CHAIN_RULE = "03-chain-rule.md"
CONVEXITY = "04-convexity.md"
DESCENT = "05-descent.md"
FLOATING_POINT = "07-floating-point.md"

STALE = 0.25  # Stands for whatever `np.empty` finds in memory, so that the mistake repeats.


def _scaled_in_place(w: Array, l2: float) -> Array:
    w *= l2
    return w


CORRECT = Recipe()

# fmt: off
_ENTRIES = (
    Mistake(
        "gradient-sign", "sign",
        "The gradient has the wrong sign, as if the residual were `Y - A`.",
        "The cost rises at every step, however small the learning rate.",
        "Use `A - Y` and subtract the gradient, or `Y - A` and add it.",
        DESCENT, slope=lambda Z, Y: -slope(Z, Y),
    ),
    Mistake(
        "cost-sign", "sign",
        "The cost has lost its minus sign, so it is the log-likelihood.",
        "The cost is negative, and rises as the model improves.",
        "Negate the whole sum: `-(Y * log(A) + (1 - Y) * log(1 - A))`.",
        LIKELIHOOD, loss=lambda Z, Y: -loss(Z, Y),
    ),
    Mistake(
        "gradient-not-averaged", "scale",
        "The gradient is summed over the samples, with no 1/m, so it is m times too large.",
        "A learning rate that worked on a few samples diverges on many.",
        "Divide the gradient by m, the number of samples.",
        CHAIN_RULE, dw=lambda dZ, X, m: X @ dZ, db=lambda dZ, m: dZ.sum(),
    ),
    Mistake(
        "cost-not-averaged", "scale",
        "The cost is summed over the samples, with no 1/m, so it is m times too large.",
        "At zero weights the cost is 0.693 times the number of samples, not 0.693.",
        "Divide the cost by m, the number of samples.",
        LIKELIHOOD, average=lambda losses, m: losses.sum(),
    ),
    Mistake(
        "gradient-averaged-twice", "scale",
        "The gradient is divided by m twice.",
        "Training slows down as the data set grows.",
        "Divide by m once: `mean` already does.",
        CHAIN_RULE, slope=lambda Z, Y: slope(Z, Y) / len(Y),
    ),
    Mistake(
        "divided-by-features", "scale",
        "The sum over the samples is divided by the number of features.",
        "Duplicating every sample doubles the gradient.",
        "Take m from the axis of `X` that counts samples, or from the size of `Y`.",
        CHAIN_RULE, dw=lambda dZ, X, m: X @ dZ / len(X),
    ),
    Mistake(
        "lost-factor-2", "scale",
        "The gradient is half of what it should be: a factor 2 is lost.",
        "Descent still converges, but a gradient check gives a ratio of exactly 2.",
        "Divide by m. The 1/(2m) belongs to the squared error, whose derivative cancels the 2.",
        slope=lambda Z, Y: slope(Z, Y) / 2,
    ),
    Mistake(
        "halved-cost", "scale",
        "The cost is divided by 2m, as the squared error is.",
        "At zero weights the cost is 0.347, not 0.693.",
        "Divide the cross-entropy by m.",
        LIKELIHOOD, loss=lambda Z, Y: loss(Z, Y) / 2,
    ),
    Mistake(
        "cost-broadcast", "broadcast",
        "A row meets a column, so every label is paired with every prediction in an m × m table.",
        "The cost is too large, and shuffling the labels does not change it.",
        "Give `Y` and `A` the same shape before combining them.",
        loss=lambda Z, Y: loss(Z[:, None], Y),
    ),
    Mistake(
        "residual-broadcast", "broadcast",
        "A row meets a column in `A - Y`, which becomes an m × m table.",
        "The gradient has the wrong shape, or shuffling the labels does not change it.",
        "Give `Y` and `A` the same shape before subtracting them.",
        slope=lambda Z, Y: slope(Z[:, None], Y).sum(axis=1),
    ),
    Mistake(
        "residual-broadcast-transposed", "broadcast",
        "A row meets a column in `A - Y`, and the m × m table is summed over the predictions.",
        "The gradient depends on the predictions only through their total.",
        "Give `Y` and `A` the same shape before subtracting them.",
        slope=lambda Z, Y: slope(Z[:, None], Y).sum(axis=0),
    ),
    Mistake(
        "product-broadcast", "broadcast",
        "A row meets a column in the product with `X`, so every residual multiplies every sample.",
        "Each weight's gradient is the bias gradient times that feature's total.",
        "Use the matrix product of `X` and the residuals.",
        dw=lambda dZ, X, m: X.sum(axis=1) * dZ.sum() / m,
    ),
    Mistake(
        "missing-sigmoid", "missing-sigmoid",
        "The logit z is used where the probability σ(z) belongs.",
        "The cost is NaN, or descent fits a straight line to the labels.",
        "Apply the sigmoid first: `A = sigmoid(Z)`.",
        CLASSIFIER, **activation(lambda Z: Z),
    ),
    Mistake(
        "double-sigmoid", "double-sigmoid",
        "The sigmoid is applied twice, to what is already a probability.",
        "Every prediction lies between 0.5 and 0.731.",
        "Apply the sigmoid once.",
        CLASSIFIER, **activation(lambda Z: sigmoid(sigmoid(Z))),
    ),
    Mistake(
        "sigmoid-mirrored", "sigmoid-formula",
        "The sigmoid has lost the minus in its exponent: `1 / (1 + exp(z))` is 1 − σ(z).",
        "Larger logits give smaller probabilities.",
        "Write `1 / (1 + exp(-z))`.",
        CLASSIFIER, **activation(lambda Z: sigmoid(-Z)),
    ),
    Mistake(
        "sigmoid-brackets", "sigmoid-formula",
        "The sigmoid has lost its brackets: `1 / 1 + exp(-z)` is 1 + e⁻ᶻ.",
        "Every probability is above 1, and the cost is NaN.",
        "Write `1 / (1 + exp(-z))`.",
        CLASSIFIER, **activation(lambda Z: 1 + np.exp(-Z)),
    ),
    Mistake(
        "sigmoid-minus", "sigmoid-formula",
        "The sigmoid's denominator subtracts: `1 / (1 - exp(-z))`.",
        "Zero weights divide by zero, and no probability lies between 0 and 1.",
        "Write `1 / (1 + exp(-z))`.",
        CLASSIFIER, **activation(lambda Z: 1 / (1 - np.exp(-Z))),
    ),
    Mistake(
        "extra-sigmoid-derivative", "extra-sigmoid-derivative",
        "The residual is multiplied by σ′ = `A * (1 - A)`, which has already cancelled.",
        "Confidently wrong samples are hardly corrected, and training stalls.",
        "Use `dZ = A - Y` as it stands. The extra factor belongs to the squared error.",
        CHAIN_RULE, slope=lambda Z, Y: slope(Z, Y) * sigmoid(Z) * sigmoid(-Z),
    ),
    Mistake(
        "sigmoid-derivative-of-probability", "extra-sigmoid-derivative",
        "The residual is multiplied by σ′(A), a factor that does not belong there.",
        "The gradient is four to five times too small.",
        "Use `dZ = A - Y` as it stands.",
        CHAIN_RULE, slope=lambda Z, Y: slope(Z, Y) * sigmoid(sigmoid(Z)) * sigmoid(-sigmoid(Z)),
    ),
    Mistake(
        "bias-summed", "bias-gradient",
        "`dw` is averaged over the samples but `db` is summed.",
        "The bias moves m times too fast, and oscillates.",
        "Divide `db` by m too.",
        CHAIN_RULE, db=lambda dZ, m: dZ.sum(),
    ),
    Mistake(
        "bias-forgotten", "bias-gradient",
        "The bias gradient is always zero.",
        "The bias never moves from its start.",
        "`db` is the mean of `A - Y`.",
        CHAIN_RULE, db=lambda dZ, m: 0.0,
    ),
    Mistake(
        "bias-from-last-sample", "bias-gradient",
        "The bias gradient comes from the last sample alone.",
        "Reordering the samples changes `db`.",
        "Accumulate `db` with `+=`, inside the loop over samples.",
        CHAIN_RULE, db=lambda dZ, m: dZ[-1] / m,
    ),
    Mistake(
        "bias-left-out", "bias-gradient",
        "The logits leave out the bias.",
        "Changing the bias changes nothing, so descent never settles it.",
        "Add it: `Z = w @ X + b`.",
        CLASSIFIER, logits=lambda w, b, X: w @ X,
    ),
    Mistake(
        "penalised-bias", "regularisation",
        "The gradient penalises the bias, and the cost does not.",
        "Only `db` is off, and only when both λ and the bias are nonzero.",
        "Leave the bias (θ₀) out of the penalty's gradient.",
        CHAIN_RULE, penalty_db=lambda b, l2: l2 * b,
    ),
    Mistake(
        "penalised-bias-in-cost", "regularisation",
        "The cost penalises the bias, and the gradient does not.",
        "The cost is too high when both λ and the bias are nonzero.",
        "Leave the bias (θ₀) out of the sum of squares.",
        CHAIN_RULE, penalty=lambda w, b, l2: l2 / 2 * (w @ w + b * b),
    ),
    Mistake(
        "penalty-not-differentiated", "regularisation",
        "The cost has a penalty that the gradient leaves out.",
        "λ changes the cost but not the weights.",
        "Add the penalty's derivative to `dw`: λw for λ/2 · ‖w‖².",
        CHAIN_RULE, penalty_dw=lambda w, l2: 0.0,
    ),
    Mistake(
        "penalty-not-in-cost", "regularisation",
        "The gradient has a penalty that the cost leaves out.",
        "The cost can rise while descent is working properly.",
        "Add the penalty to the cost: λ/2 · ‖w‖² for a gradient with λw.",
        CHAIN_RULE, penalty=lambda w, b, l2: 0.0,
    ),
    Mistake(
        "penalty-factor-2", "regularisation",
        "The penalty's gradient has lost the 2 that comes from differentiating w².",
        "The weights are those of half the λ asked for.",
        "λ/2 · ‖w‖² has the gradient λw, and λ‖w‖² has 2λw.",
        CHAIN_RULE, penalty_dw=lambda w, l2: l2 / 2 * w,
    ),
    Mistake(
        "penalty-sign", "regularisation",
        "The penalty's gradient has the wrong sign, and so rewards large weights.",
        "A larger λ gives larger weights.",
        "Add the penalty to a cost; subtract it from a log-likelihood.",
        CHAIN_RULE, penalty_dw=lambda w, l2: -l2 * w,
    ),
    Mistake(
        "log10", "log-base",
        "The cost uses the base-10 logarithm.",
        "At zero weights the cost is 0.301, not 0.693.",
        "Use the natural logarithm, `np.log`.",
        LIKELIHOOD, loss=lambda Z, Y: loss(Z, Y) / np.log(10),
    ),
    Mistake(
        "log2", "log-base",
        "The cost uses the base-2 logarithm.",
        "At zero weights the cost is 1, not 0.693.",
        "Use the natural logarithm, `np.log`.",
        LIKELIHOOD, loss=lambda Z, Y: loss(Z, Y) / np.log(2),
    ),
    Mistake(
        "one-minus-log", "cost-formula",
        "The cost has `1 - log(A)` in place of `log(1 - A)`.",
        "The cost can be negative.",
        "Write `(1 - Y) * log(1 - A)`.",
        LIKELIHOOD, loss=lambda Z, Y: -Y * np.log(sigmoid(Z)) - (1 - Y) * (1 - np.log(sigmoid(Z))),
    ),
    Mistake(
        "positives-only", "cost-formula",
        "The cost leaves out the term for label 0.",
        "Predicting 1 for everything costs nothing.",
        "Add the second term: `-(Y * log(A) + (1 - Y) * log(1 - A))`.",
        LIKELIHOOD, loss=lambda Z, Y: Y * loss(Z, Y),
    ),
    Mistake(
        "minus-on-one-term", "cost-formula",
        "The minus sign reaches only one of the cost's two terms.",
        "With balanced labels and zero weights the cost is 0.",
        "Negate both terms: `-Y * log(A) - (1 - Y) * log(1 - A)`.",
        LIKELIHOOD, loss=lambda Z, Y: (2 * Y - 1) * loss(Z, Y),
    ),
    Mistake(
        "terms-swapped", "cost-formula",
        "The cost pairs `Y` with `log(1 - A)` and `1 - Y` with `log(A)`.",
        "The cost rises as the model improves.",
        "Write `-(Y * log(A) + (1 - Y) * log(1 - A))`.",
        LIKELIHOOD, loss=lambda Z, Y: loss(Z, 1 - Y),
    ),
    Mistake(
        "squared-error", "cost-formula",
        "The cost is the squared error of the probabilities, not their cross-entropy.",
        "The cost never exceeds 1, and `A - Y` is not its slope.",
        "Write `-(Y * log(A) + (1 - Y) * log(1 - A))`.",
        CONVEXITY, loss=lambda Z, Y: slope(Z, Y) ** 2,
    ),
    Mistake(
        "squared-error-of-logit", "cost-formula",
        "The cost is linear regression's: the squared error of the logits.",
        "Confident, right predictions raise the cost.",
        "Apply the sigmoid, and write `-(Y * log(A) + (1 - Y) * log(1 - A))`.",
        LIKELIHOOD, loss=lambda Z, Y: (Z - Y) ** 2,
    ),
    Mistake(
        "squared-prediction", "cost-formula",
        "The prediction is squared and not the residual: `Y - A ** 2` for `(Y - A) ** 2`.",
        "A cost made of squares comes out negative.",
        "Square the whole residual, and for a classifier use the cross-entropy.",
        loss=lambda Z, Y: Y - sigmoid(Z) ** 2,
    ),
    Mistake(
        "margin-loss-on-0-1", "label-coding",
        "The cost is the form for labels ±1, `log(1 + exp(-y * z))`, but the labels are 0 and 1.",
        "Every sample of class 0 costs 0.693, whatever the weights.",
        "Use one coding throughout: `2 * y - 1` turns 0/1 into ±1.",
        LIKELIHOOD, loss=lambda Z, Y: np.logaddexp(0, -Y * Z),
    ),
    Mistake(
        "margin-gradient-on-0-1", "label-coding",
        "The gradient is the form for labels ±1, but the labels are 0 and 1.",
        "Samples of class 0 never move the weights.",
        "Use one coding throughout: `2 * y - 1` turns 0/1 into ±1.",
        LIKELIHOOD, slope=lambda Z, Y: -Y * sigmoid(-Y * Z),
    ),
    Mistake(
        "signed-labels", "label-coding",
        "The labels are −1 and +1, but the formula is the one for 0 and 1.",
        "The cost falls without limit, and the weights never settle.",
        "Use one coding throughout: `(y + 1) / 2` turns ±1 into 0/1.",
        LIKELIHOOD,
        loss=lambda Z, Y: log_loss(sigmoid(Z), 2 * Y - 1),
        slope=lambda Z, Y: sigmoid(Z) - (2 * Y - 1),
    ),
    Mistake(
        "empty-accumulator", "uninitialised",
        "The sum starts from `np.empty`, which holds whatever was in memory.",
        "The same call gives different answers, and some are right by luck.",
        "Start from `np.zeros`.",
        dw=lambda dZ, X, m: (STALE + X @ dZ) / m,
    ),
    Mistake(
        "integer-gradient", "integer-truncation",
        "The gradient is stored in an integer array, which cuts off every fraction.",
        "The gradient is whole numbers, often all zero, and the weights stop moving.",
        "Make the array with `np.zeros(n)`, or give it `dtype=float`.",
        dw=lambda dZ, X, m: np.trunc(X @ dZ) / m, db=lambda dZ, m: np.trunc(dZ.sum()) / m,
    ),
    Mistake(
        "changes-its-argument", "mutates-input",
        "The function changes an array that belongs to its caller.",
        "One call is right, but a second call with the same arrays is not.",
        "Work on a `.copy()`: `=` and slices share the caller's array, and `*=` writes into it.",
        penalty_dw=_scaled_in_place,
    ),
    Mistake(
        "first-sample-skipped", "indexing",
        "The loop starts at 1, and so skips the first sample.",
        "Changing the first sample changes nothing.",
        "Python counts from 0: loop over `range(m)`.",
        average=lambda losses, m: losses[1:].sum() / m,
        dw=lambda dZ, X, m: X[:, 1:] @ dZ[1:] / m, db=lambda dZ, m: dZ[1:].sum() / m,
    ),
    Mistake(
        "last-sample-skipped", "indexing",
        "The loop stops one short, and so skips the last sample.",
        "Changing the last sample changes nothing.",
        "`range(m)` already ends at m − 1.",
        average=lambda losses, m: losses[:-1].sum() / m,
        dw=lambda dZ, X, m: X[:, :-1] @ dZ[:-1] / m, db=lambda dZ, m: dZ[:-1].sum() / m,
    ),
    Mistake(
        "first-sample-only", "indexing",
        "Only the first sample counts, as when `return` is inside the loop.",
        "Changing any sample but the first changes nothing.",
        "Return after the loop has visited every sample.",
        average=lambda losses, m: losses[0] / m,
        dw=lambda dZ, X, m: X[:, 0] * dZ[0] / m, db=lambda dZ, m: dZ[0] / m,
    ),
    Mistake(
        "last-sample-only", "indexing",
        "Each pass of the loop overwrites the total, so only the last sample counts.",
        "Changing any sample but the last changes nothing.",
        "Accumulate with `+=`, inside the loop.",
        average=lambda losses, m: losses[-1] / m,
        dw=lambda dZ, X, m: X[:, -1] * dZ[-1] / m, db=lambda dZ, m: dZ[-1] / m,
    ),
    Mistake(
        "first-feature-skipped", "indexing",
        "The loop over the weights starts one late, so the first weight has no gradient.",
        "The first weight never moves.",
        "Python counts from 0: loop over `range(n)`.",
        dw=lambda dZ, X, m: np.append(0.0, X[1:] @ dZ / m),
    ),
    Mistake(
        "last-feature-skipped", "indexing",
        "The loop over the weights stops one short, so the last weight has no gradient.",
        "The last weight never moves.",
        "`range(n)` already ends at n − 1.",
        dw=lambda dZ, X, m: np.append(X[:-1] @ dZ / m, 0.0),
    ),
    Mistake(
        "reshape-for-transpose", "indexing",
        "`reshape` stands in for a transpose, which mixes up features and samples.",
        "The shapes fit, and the gradient is right only with one feature or one sample.",
        "Use `X.T`.",
        CHAIN_RULE, dw=lambda dZ, X, m: X.T.reshape(X.shape) @ dZ / m,
    ),
    Mistake(
        "lost-transpose", "crash",
        "A transpose is lost, so the residuals meet the features' axis of `X`, not the samples'.",
        "A shape error, unless m = n, when the gradient is silently wrong.",
        "Sum over the samples: `X @ dZ.T` if they are columns, `X.T @ dZ` if they are rows.",
        CHAIN_RULE, dw=lambda dZ, X, m: X.T @ dZ / m,
    ),
    Mistake(
        "log-of-sigmoid", "saturation",
        "The cost takes the logarithm of a probability that has rounded to 0 or 1.",
        "The cost is NaN or inf once a logit passes about 36.7.",
        "Compute the loss from the logit: `np.logaddexp(0, (1 - 2 * Y) * Z)` for labels 0/1.",
        FLOATING_POINT, loss=lambda Z, Y: log_loss(1 / (1 + np.exp(-Z)), Y),
    ),
    Mistake(
        "clipped-probability", "saturation",
        "Clipping, or a small constant inside the logarithm, caps the loss of a confident error.",
        "The cost stops growing, however wrong the model gets.",
        "Compute the loss from the logit: `np.logaddexp(0, (1 - 2 * Y) * Z)` for labels 0/1.",
        FLOATING_POINT, loss=lambda Z, Y: log_loss(np.clip(sigmoid(Z), 1e-15, 1 - 1e-15), Y),
    ),
    Mistake(
        "exp-overflow", "saturation",
        "An exponential overflows at a large logit.",
        "The result is NaN, inf or an OverflowError once a logit passes about 709.",
        "Use `scipy.special.expit(z)` for σ(z), and `np.logaddexp(0, z)` for `log(1 + exp(z))`.",
        FLOATING_POINT,
        loss=lambda Z, Y: np.log1p(np.exp((1 - 2 * Y) * Z)),
        slope=lambda Z, Y: np.exp(Z) / (1 + np.exp(Z)) - Y,
    ),
    Mistake(
        "cancelled-loss", "saturation",
        "`logaddexp(0, Z) - Y * Z` subtracts two nearly equal numbers.",
        "The tiny loss of a confident, right prediction comes out as exactly 0.",
        "Where those digits matter, write `np.logaddexp(0, (1 - 2 * Y) * Z)`.",
        FLOATING_POINT, loss=lambda Z, Y: np.logaddexp(0, Z) - Y * Z,
    ),
    Mistake(
        "cancelled-residual", "saturation",
        "`A - Y` subtracts two nearly equal numbers.",
        "The tiny gradient of a confident, right prediction comes out as exactly 0.",
        "Where those digits matter, write `s * sigmoid(s * Z)` with `s = 1 - 2 * Y`.",
        FLOATING_POINT, slope=lambda Z, Y: 1 / (1 + np.exp(-Z)) - Y,
    ),
    Mistake(
        "uphill", "sign",
        "The update moves the weights uphill.",
        "The cost rises at every step.",
        "Subtract a gradient built from `A - Y`; add one built from `Y - A`.", DESCENT,
    ),
    Mistake(
        "not-ascent", "sign",
        "The result has the sign of a cost, where the log-likelihood was asked for.",
        "The log-likelihood comes out positive.", "Negate it.", DESCENT,
    ),
    Mistake(
        "constant-factor", "scale",
        "The result is a multiple of the right one, and is neither the mean nor the sum.",
        "A gradient check finds the same ratio in every entry.",
        "Divide the sum over the samples by m, their number, and by nothing else.", CHAIN_RULE,
    ),
    Mistake(
        "not-summed", "scale",
        "The result is the mean over the samples, where their sum was asked for.",
        "It is m times too small.", "Do not divide by m.", LIKELIHOOD,
    ),
    Mistake(
        "wrong-shape", "broadcast",
        "The result has the wrong shape: a row has met a column, or a sum is over the wrong axis.",
        "The cost is not one number, or the gradient does not have one for each weight.",
        "Print the shapes of `Y` and `A`, make them equal, and sum over the samples only.",
    ),
    Mistake(
        "update-reshapes", "broadcast",
        "One update changes the size of the weights or of the bias.",
        "The first step runs, and the second fails or gives a table.",
        "Subtract `dw` from `w` and `db` from `b`, each in the shape of what it updates.",
    ),
    Mistake(
        "shapes-disagree", "broadcast",
        "The cost and the gradient need different shapes; given the same arrays, one broadcasts.",
        "Each is right when tried alone, but a gradient check fails.",
        "Give `Y` and `A` the same shape in both functions.",
    ),
    Mistake(
        "wrong-sigmoid", "sigmoid-formula",
        "This is not the sigmoid.",
        "σ(0) is not 0.5, or σ(z) and σ(−z) do not add up to 1.",
        "Write `1 / (1 + exp(-z))`.", CLASSIFIER,
    ),
    Mistake(
        "softmax-axis", "sigmoid-formula",
        "The softmax divides by a sum over the wrong axis, or over the whole table.",
        "One sample's probabilities do not add up to 1.",
        "Sum over the classes only, with `keepdims=True`.",
    ),
    Mistake(
        "wrong-bias-gradient", "bias-gradient",
        "The weights' gradient is right but the bias's is not.",
        "A gradient check fails for the bias alone.",
        "`db` sums the residuals that `dw` uses, with the same sign and divisor.", CHAIN_RULE,
    ),
    Mistake(
        "wrong-penalty", "regularisation",
        "The data's term is right but the penalty is not.",
        "A gradient check passes at λ = 0, and fails elsewhere.",
        "λ/(2m) · ‖w‖² in the cost goes with λ/m · w in the gradient.", CHAIN_RULE,
    ),
    Mistake(
        "penalty-ignored", "regularisation",
        "The function is meant to be regularised, but its λ has no effect.",
        "Every λ gives the same result.",
        "Add λ/(2m) · ‖w‖² to the cost, and λ/m · w to the gradient.", CHAIN_RULE,
    ),
    Mistake(
        "garbled-cross-entropy", "cost-formula",
        "The cost is not the cross-entropy: a sign, a bracket or a factor is out of place.",
        "At zero weights the cost is seldom 0.693.",
        "Write `-(Y * log(A) + (1 - Y) * log(1 - A))`, and average the whole of it.", LIKELIHOOD,
    ),
    Mistake(
        "one-sided-cost", "cost-formula",
        "The cost is right for small positive logits only, as when a stable form loses its `abs`.",
        "It is too large wherever a logit is negative.",
        "Write `np.logaddexp(0, (1 - 2 * Y) * Z)`, which holds for every logit.", FLOATING_POINT,
    ),
    Mistake(
        "total-not-reset", "uninitialised",
        "A total is never reset, so each result includes those before it.",
        "The second call, or the second step, is larger than the first.",
        "Set the total to zero before every step. In PyTorch, call `zero_grad()`.",
    ),
    Mistake(
        "integer-weights", "integer-truncation",
        "The weights are kept in an integer array, which cuts the fraction off every step.",
        "After one step from the code's own start, every weight is still a whole number.",
        "Make the array with `np.zeros(n)`, or give it `dtype=float`.",
    ),
    Mistake(
        "samples-unvisited", "indexing",
        "An epoch misses samples, as when a position in a shrinking list is used as a row number.",
        "Changing the label at one end of the data always alters the epoch; at the other, seldom.",
        "Loop over a permutation of all the row numbers.",
    ),
    Mistake(
        "misplaced-index", "indexing",
        "An index or a loop's range is wrong.",
        "The result depends on the order of the samples, or of the features.",
        "Visit every sample once, and index its features and its label with the same number.",
    ),
    Mistake(
        "crash", "crash",
        "It raises an error on every input.",
        "The program stops with a traceback.", "Mend the line that the error names.",
    ),
    Mistake(
        "outdated-code", "crash",
        "The code was written for Python 2 or an older NumPy, and no longer runs.",
        "A SyntaxError, or an error about a name that used to exist.",
        "Write what has taken its place, such as `np.asmatrix` for `np.mat`.",
    ),
    Mistake(
        "saturated-quotient", "saturation",
        "It divides by a probability, or takes its logarithm, after that has rounded to 0 or 1.",
        "The gradient is NaN once a logit passes about 36.7.",
        "Cancel by hand, and use `dZ = A - Y`.", FLOATING_POINT,
    ),
    Mistake(
        "logit-against-half", "predict",
        "The prediction compares the logit with 0.5, which is the threshold for the probability.",
        "Samples with probabilities between 0.5 and 0.62 are given class 0.",
        "Test `sigmoid(z) > 0.5`, or `z > 0`.", CLASSIFIER,
    ),
    Mistake(
        "one-class-predicted", "predict",
        "Every sample gets the same class, as when a probability is compared with 0.",
        "The accuracy is the share of one class, however long the training.",
        "Test `sigmoid(z) > 0.5`, or `z > 0`.", CLASSIFIER,
    ),
    Mistake(
        "prediction-reversed", "predict",
        "The prediction is the least likely class.",
        "The accuracy falls as the cost does.",
        "Give class 1 where `sigmoid(z) > 0.5`; with a softmax, take the `argmax`.", CLASSIFIER,
    ),
    Mistake(
        "prediction-without-bias", "predict",
        "The prediction leaves out the bias that training fits.",
        "The cost is low, but the accuracy is poor on unbalanced classes.",
        "Compute the logits as training does: `Z = w @ X + b`.", CLASSIFIER,
    ),
    Mistake(
        "prediction-by-position", "predict",
        "A sample's class depends on its place among the others.",
        "Reordering the samples changes the accuracy.",
        "Compare all the probabilities at once: `sigmoid(z) > 0.5`.", CLASSIFIER,
    ),
    Mistake(
        "early-return", "training-loop",
        "The training loop is left on its first pass.",
        "The number of steps asked for makes no difference.",
        "Move the `return` or `break` out of the loop, by taking away its indent.", DESCENT,
    ),
    Mistake(
        "stale-gradient", "training-loop",
        "Every step uses the gradient at the starting weights.",
        "The second step equals the first, and the weights run off along a straight line.",
        "Compute the probabilities and the gradient anew inside the loop.", DESCENT,
    ),
    Mistake(
        "weights-reset", "training-loop",
        "The weights are set back to their start on every pass of the loop.",
        "The weights after the second pass equal those after the first.",
        "Give the weights their first values once, before the loop.", DESCENT,
    ),
    Mistake(
        "weights-not-updated", "training-loop",
        "The loop computes a gradient, but never changes the weights.",
        "The weights, and so the cost, are the same after every pass.",
        "Assign the step back: `w = w - rate * dw`. In PyTorch, call `step()`.", DESCENT,
    ),
    Mistake(
        "unfinished", "unfinished",
        "The exercise is still blank.",
        "The function gives `None`, zeros or a `NotImplementedError`, whatever its input.",
        "Write the missing lines.",
    ),
    Mistake(
        "unknown", None,
        "The result is wrong, in a way that matches none of the known mistakes.",
        "It differs from the reference.",
        "Work the example by hand, and compare each value with the code's.", CHAIN_RULE,
    ),
)
# fmt: on

CATALOGUE = {mistake.name: mistake for mistake in _ENTRIES}
MISTAKES = tuple(mistake for mistake in _ENTRIES if mistake.steps)  # Those that can be run.
