"""Data files in, and fitted models out.

train = load("exams.csv")                      # .X (n, m), .Y (m,), .feature_names
model = Model.from_fit(fit(train.X, train.Y), train)
model.save("model.h5")
load_model("model.h5").predict("new.csv")

_load.py        `load`, which hands a file to one of the two readers
_dataset.py     what both readers return, and the Schema that makes two files comparable
_hdf5.py        the HDF5 reader, for which `_hdf5_names.py` finds the datasets
_text/          the reader of delimited text
_labels.py      from two labels to 0 and 1
_model.py       predictions and scores
_model_file.py  the saved model
"""

from ._atomic import write_atomically
from ._dataset import Column, Dataset, Schema
from ._load import load
from ._model import Model, Scores, load_model

__all__ = [
    "Column",
    "Dataset",
    "Model",
    "Schema",
    "Scores",
    "load",
    "load_model",
    "write_atomically",
]
