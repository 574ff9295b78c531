"""Stand-ins for what a file imports: absent modules, plotting, and libraries that load slowly."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from types import FunctionType
from typing import Any

# Calls into these do nothing.
IGNORED = (
    *("matplotlib", "pylab", "mpl_toolkits", "seaborn", "plotly", "IPython", "wandb"),
    *("torch.save", "torch.utils.tensorboard", "pdb", "tqdm", "numba"),
)
# These fetch data, start programs, write from C or train, so a function that needs one is not run.
WITHHELD = (
    *("scipy.optimize", "sklearn.datasets", "sklearn.linear_model", "statsmodels", "torchvision"),
    *("urllib", "requests", "socket", "subprocess", "webbrowser", "multiprocessing", "h5py"),
)
WORKERS = {"num_workers", "persistent_workers", "prefetch_factor"}


class Absent(BaseException):
    """The code needs something that is not here, which is no fault of its mathematics."""


class Nothing:
    """Accepts anything and does nothing. As a decorator or a progress bar, it changes nothing."""

    def __init__(self, items: Any = None) -> None:
        self.items_ = items if isinstance(items, Iterable) else (self, self)  # fig, ax = ...

    def __getattr__(self, name: str) -> Nothing:
        if name.startswith("__"):
            raise AttributeError(name)
        return Nothing()

    def __call__(self, first: Any = None, *_: Any, **__: Any) -> Any:
        return first if isinstance(first, FunctionType) else Nothing(first)

    __getitem__ = __enter__ = __call__

    def __exit__(self, *_: object) -> None:
        pass

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items_)


def _within(name: str, packages: tuple[str, ...]) -> bool:
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def loads_at_once(name: str) -> bool:
    """Whether a module is quick to import and safe to hand over."""
    root = name.partition(".")[0]
    return root in ("numpy", *sys.stdlib_module_names) and not _within(name, WITHHELD + IGNORED)


@cache
def resolve(name: str) -> Any:
    """The object with this dotted name, or its stand-in."""
    module, _, last = name.rpartition(".")
    if _within(name, IGNORED):
        return (lambda *args, **_: Nothing(range(*args))) if last.endswith("range") else Nothing()
    if module == "sklearn.metrics" and last != "log_loss":
        return (lambda *_, **__: 0.5) if last.endswith(("score", "error")) else Nothing()
    if last == "train_test_split":
        return lambda *arrays, **_: [array for array in arrays for _ in range(2)]
    if last == "DataLoader" and module.startswith("torch"):  # It starts no workers.
        loader = resolve(module).DataLoader
        return lambda *args, **options: loader(
            *args, **{k: options[k] for k in options.keys() - WORKERS}
        )
    if _within(name, WITHHELD):
        raise Absent(f"it calls {name}, which the check does not run")
    with suppress(ImportError):
        return import_module(name.replace("autograd.numpy", "numpy"))
    if not (module and hasattr(resolve(module), last)):
        raise Absent(f"it needs {name}, which is not installed")
    return getattr(resolve(module), last)


class Lazy:
    """A dotted name that is imported when it is first called, or a constant is taken from it."""

    def __init__(self, name: str) -> None:
        self.name_ = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__") or attribute == "name_":
            raise AttributeError(attribute)
        member = self.__dict__[attribute] = Lazy(f"{self.name_}.{attribute}")
        if self.name_ not in ("scipy", "sklearn") and not _within(member.name_, IGNORED):
            with suppress(Absent):  # That is raised when it is called.
                self.__dict__[attribute] = resolve(member.name_)
        return self.__dict__[attribute]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return resolve(self.name_)(*args, **kwargs)

    def __instancecheck__(self, value: Any) -> bool:
        imported = self.name_.partition(".")[0] in sys.modules
        return imported and isinstance(value, resolve(self.name_))

    def __mro_entries__(self, _: Any) -> tuple[type, ...]:
        """As a base class. One that is absent is left out."""
        with suppress(Absent):
            return (resolve(self.name_),)
        return ()
