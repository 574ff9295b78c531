import numpy as np
import pytest

from logitproof import load
from logitproof.data import _hdf5

X = np.arange(12.0).reshape(4, 3) ** 2
Y = np.array([0, 1, 1, 0])
PICTURES = np.arange(48, dtype=np.uint8).reshape(4, 2, 2, 3)
HOLED = np.where(X == 25, np.nan, X)

LAYOUTS = {
    "plain": ({"X": X, "y": Y}, {}),
    "samples as columns": ({"X": X.T, "Y": Y[None]}, {}),
    "bytes that are no picture": ({"x": X.astype("u1"), "y": Y[:, None] * 2.0 - 1}, {}),
    "words in a group": ({"set/features": X, "set/labels": np.array([b"no", b"yes"])[Y]}, {}),
    "named": ({"m": X, "k": Y > 0, "other": X + 1}, {"features": "m", "target": "k"}),
    "a dataset for each column": ({"a": X[:, 0], "b": X[:, 1], "c": X[:, 2], "y": Y}, {}),
}


@pytest.mark.parametrize(("datasets", "options"), LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(hdf5_file, datasets, options):
    path = hdf5_file(**datasets)
    data = load(path, **options)
    assert (data.X.tolist(), data.Y.tolist()) == (X.T.tolist(), Y.tolist())
    assert np.array_equal(load(path, like=data, target_kind="none").X, data.X)


def test_pictures_are_flattened_and_divided_by_255(hdf5_file):
    train = load(hdf5_file(train_set_x=PICTURES, train_set_y=Y, list_classes=[b"dog", b"cat"]))
    assert np.array_equal(train.X, PICTURES.reshape(4, -1).T / 255)
    assert train.feature_names[4] == "pixel[0,1,1]"
    test = load(hdf5_file("test.h5", test_set_x=PICTURES[1:3], test_set_y=Y[1:3]), like=train)
    assert test.Y.tolist() == [1, 1]
    with pytest.raises(ValueError, match="12 plain features, but the training data has uint8"):
        load(hdf5_file("floats.h5", X=PICTURES * 1.0, y=Y), like=train)


@pytest.mark.parametrize(
    ("datasets", "message"),
    [
        ({"a": X, "b": Y}, "holds 'a', 'b'; name them with --features and --target"),
        ({"X": X, "y": Y[:2]}, r"'X' is \(4, 3\), 'y' is \(2,\)"),
        ({"X": X[:3], "y": Y[None, :3]}, "could be rows or columns"),
        ({"X": HOLED, "y": Y}, "'X' has a missing.*row 2, column 3"),
        ({"X": X, "y": [0, 1, 2, 0]}, "more than two classes"),
        ({"X": X, "y": [1, 1, 1, 1]}, "only one class"),
        ({"X": X[:0], "y": Y[:0]}, "no samples"),
        ({"X": X * 1j, "y": Y}, "does not hold real numbers"),
    ],
)
def test_refusals(hdf5_file, datasets, message):
    with pytest.raises(ValueError, match=f"data.h5: .*{message}"):
        load(hdf5_file(**datasets))


@pytest.mark.parametrize("length", [0, 4, 100, 2000, -1])
def test_a_file_cut_short(hdf5_file, length):
    path = hdf5_file(X=X, y=Y)
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(ValueError, match="damaged or cut short"):
        load(path)


def test_a_streamed_file_is_read_only_as_far_as_asked(hdf5_file, monkeypatch):
    monkeypatch.setattr(_hdf5, "STREAM_ABOVE", 0)
    data = load(hdf5_file(X=HOLED, y=Y), stream=True)
    assert [part.tolist() for part in data.read(2, 4)] == [X[2:].T.tolist(), [1, 0]]
    with pytest.raises(ValueError, match=r"data\.h5: .*row 2, column 3"):
        data.read(1, 3)
