import h5py
import pytest


@pytest.fixture
def text_file(tmp_path):
    """Write text, or bytes, to a file and return its path."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def hdf5_file(tmp_path):
    """Write arrays as HDF5 datasets and return the path."""

    def write(name="data.h5", /, **datasets):
        with h5py.File(tmp_path / name, "w") as file:
            file.update(datasets)
        return tmp_path / name

    return write
