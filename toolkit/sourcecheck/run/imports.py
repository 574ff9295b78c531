"""Stand-ins for what a file imports: absent modules, plotting, and libraries that load slowly."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

# Calls into these do nothing.
IGNORED = (
    *("matplotlib", "pylab", "mpl_toolkits", "seaborn", "plotly", "IPython", "wandb"),
    *("torch.save", "torch.utils.tensorboard", "pdb"),
)
# These fetch data, start programs, write from C or train, so a function that needs one is not run.
WITHHELD = (
    *("scipy.optimize", "sklearn.datasets", "sklearn.linear_model", "statsmodels", "torchvision"),
    *("urllib", "requests", "socket", "subprocess", "webbrowser", "multiprocessing", "h5py"),
)


class Absent(BaseException):
    """The code needs something that is not here, which is no fault of its mathematics."""


class Nothing:
    """Accepts anything and does nothing. Looped over, it gives its items, like a progress bar."""

    def __init__(self, items: Any = None, *_: Any, **__: Any) -> None:
        self.__dict__["items_"] = items

    def __getattr__(self, name: str) -> Nothing:
        if name.startswith("__"):
            raise AttributeError(name)
        return Nothing()

    def __call__(self, *_: Any, **__: Any) -> Nothing:
        return Nothing()

    __getitem__ = __enter__ = __call__

    def __exit__(self, *_: object) -> None:
        pass

    def __iter__(self) -> Iterator[Any]:
        return iter((self, self) if self.items_ is None else self.items_)  # fig, ax = subplots()


def _within(name: str, packages: tuple[str, ...]) -> bool:
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def loads_at_once(name: str) -> bool:
    """Whether a module is quick to import and safe to hand over."""
    root = name.partition(".")[0]
    quick = root == "numpy" or root in sys.stdlib_module_names
    return quick and not _within(name, WITHHELD + IGNORED)


def _stand_in(name: str) -> Any:
    """What is used in place of the object with this dotted name, if anything is."""
    module, _, last = name.rpartition(".")
    if _within(name, IGNORED):
        return Nothing()
    if _within(name, ("tqdm",)):
        return (lambda *args, **_: Nothing(range(*args))) if last.endswith("range") else Nothing
    if _within(name, ("numba",)):
        return range if last == "prange" else _undecorated
    if module == "sklearn.metrics" and last != "log_loss":
        return (lambda *_, **__: 0.5) if last.endswith(("score", "error")) else Nothing()
    if last == "train_test_split":
        return lambda *arrays, **_: [array for array in arrays for _ in range(2)]
    return None


@cache
def resolve(name: str) -> Any:
    """The object with this dotted name, or its stand-in."""
    if (stand_in := _stand_in(name)) is not None:
        return stand_in
    if _within(name, WITHHELD):
        raise Absent(f"it calls {name}, which the check does not run")
    name = name.replace("autograd.numpy", "numpy")
    module, _, attribute = name.rpartition(".")
    try:
        return import_module(name)
    except ImportError:
        if not module:
            raise Absent(f"it needs the module {name}, which is not installed") from None
    if not hasattr(parent := resolve(module), attribute):
        raise Absent(f"it needs {name}, which is not in the installed version")
    return getattr(parent, attribute)


def _undecorated(first: Any = None, *_: Any, **__: Any) -> Any:
    return first if callable(first) else _undecorated


class Lazy:
    """A dotted name that is imported when it is first called, or a constant is taken from it."""

    def __init__(self, name: str) -> None:
        self.name_ = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__") or attribute == "name_":
            raise AttributeError(attribute)
        name = f"{self.name_}.{attribute}"
        waits = (
            self.name_ in ("scipy", "sklearn")
            or _within(name, WITHHELD)
            or _stand_in(name) is not None
        )
        self.__dict__[attribute] = Lazy(name)
        with suppress(Absent):  # That is raised when it is called.
            self.__dict__[attribute] = Lazy(name) if waits else resolve(name)
        return self.__dict__[attribute]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return resolve(self.name_)(*args, **kwargs)

    def __instancecheck__(self, value: Any) -> bool:
        imported = self.name_.partition(".")[0] in sys.modules
        return imported and isinstance(value, resolve(self.name_))

    def __mro_entries__(self, _: Any) -> tuple[type, ...]:
        """As a base class. One that is absent is left out."""
        try:
            return (resolve(self.name_),)
        except Absent:
            return ()
