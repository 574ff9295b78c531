"""Which of an HDF5 file's datasets hold the features and the target."""

import re

import h5py

from ._dataset import Request, listing, quoted

_X_NAME = re.compile(r"(.*[/_])?(x|features|images|inputs|data)(_[^/]*)?", re.IGNORECASE)
_Y_NAME = re.compile(r"(.*[/_])?(y|labels?|targets?)(_[^/]*)?", re.IGNORECASE)


def name_of(dataset: h5py.Dataset) -> str:
    return str(dataset.name).lstrip("/")


def choose(file: h5py.File, request: Request) -> tuple[list[h5py.Dataset], h5py.Dataset | None]:
    """The datasets of the features and of the target: as asked, as in training, or by name."""
    entries: list[str] = []
    file.visit(entries.append)
    names = [str(name) for name in entries if isinstance(file[name], h5py.Dataset)]
    holds = f"the file holds {listing(names) or 'no dataset'}"

    def dataset(name: str) -> h5py.Dataset:
        found = file.get(name)
        if not isinstance(found, h5py.Dataset):
            raise ValueError(f"there is no dataset {quoted(name)}; {holds}")
        if not found.shape or not found.size:
            raise ValueError(f"dataset {quoted(name)} holds no samples")
        return found

    def only(pattern: re.Pattern[str], among: list[str], what: str) -> str:
        matches = [name for name in among if pattern.fullmatch(name)]
        if len(matches) != 1:
            raise ValueError(
                f"cannot tell which dataset has the {what}: {holds}; "
                + ("call them X and y" if like else "name them with --features and --target")
            )
        return matches[0]

    like, target = request.like, None
    ignored = {name_of(dataset(name)) for name in request.ignore}
    free = [name for name in names if name not in ignored]
    if request.target_kind != "none":
        trained = like.target if like and like.target in names else None
        target = dataset(request.target or trained or only(_Y_NAME, free, "labels"))
        free = [name for name in free if name != name_of(target)]
    if like and (len(like.datasets) > 1 or set(names) & set(like.datasets)):
        chosen = list(like.datasets)
    elif like and {column.name for column in like.columns} <= set(names):
        chosen = [column.name for column in like.columns]
    elif request.features is not None:
        chosen = list(request.features)
    elif len(free) == 1 or (not like and all(file[name].ndim == 1 for name in free)):
        chosen = free  # All that is left, or a table with a dataset for each column.
    else:
        chosen = [only(_X_NAME, [name for name in free if file[name].ndim], "features")]
    features = [dataset(name) for name in chosen]
    if not features or target in features:
        raise ValueError(f"the features must be datasets other than the target; {holds}")
    return features, target
