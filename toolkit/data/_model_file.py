"""The saved model: HDF5, with a checksum on every part and no pickle. See docs/model-format.md."""

import io
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from ._atomic import write_atomically
from ._dataset import Column, Schema
from ._load import naming
from ._model import Model

FORMAT = b"logitproof model"
VERSION = 1


def write(model: Model, path: Path) -> None:
    schema = json.dumps(asdict(model.schema)).encode()
    arrays = {"w": model.w, "b": [model.b], "l2": [model.l2], "schema": np.array([schema])}
    if model.mean is not None and model.scale is not None:
        arrays |= {"mean": model.mean, "scale": model.scale}
    content = io.BytesIO()
    # From 1.10 on, HDF5 checksums its own structure; Fletcher-32 covers the values.
    with h5py.File(content, "w", libver=("v110", "v110")) as file:
        file.attrs["format"], file.attrs["version"] = np.bytes_(FORMAT), VERSION
        for name, array in arrays.items():
            file.create_dataset(name, data=array, fletcher32=True)
    write_atomically(path, content.getvalue())


def read(path: Path) -> Model:
    with path.open("rb") as handle, naming(path):
        try:
            with h5py.File(handle, "r") as file:
                if file.attrs.get("format") != FORMAT:
                    problem = "this is not a logitproof model; make one with train --save"
                elif (version := int(file.attrs["version"])) > VERSION:
                    problem = (
                        f"this model has format version {version}, which is newer than version "
                        f"{VERSION} that is read here; upgrade logitproof"
                    )
                else:
                    return _model(file)
        except (OSError, LookupError, RuntimeError, TypeError, ValueError, OverflowError):
            problem = "this is a damaged model file, or none at all; make one with train --save"
        raise ValueError(problem)


def _model(file: h5py.File) -> Model:
    def numbers(name: str) -> Any:
        return np.asarray(file[name], dtype=np.float64)

    fields = json.loads(file["schema"][0])
    columns = tuple(Column(**_tuples(column)) for column in fields.pop("columns"))
    statistics = (numbers("mean"), numbers("scale")) if "mean" in file else ()
    schema = Schema(columns, **_tuples(fields))
    return Model(numbers("w"), numbers("b").item(), schema, numbers("l2").item(), *statistics)


def _tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(v) if isinstance(v, list) else v for name, v in dict(fields).items()}
