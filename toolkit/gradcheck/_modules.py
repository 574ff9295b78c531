"""PyTorch modules: checking one whole, and leaving those that f calls as they were."""

import copy
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from ._frameworks import float64, promoted


def is_module(f: Any) -> bool:
    return "torch" in sys.modules and isinstance(f, sys.modules["torch"].nn.Module)


def as_function(module: Any, x0: Any, args: tuple[Any, ...]) -> tuple[Callable[..., Any], Any]:
    """A float64 copy of `module` as a function of its input and parameters, and their values."""
    torch = sys.modules["torch"]
    # Results that a module keeps, as `weight_norm` does, can be copied only once detached.
    kept = [t for part in module.modules() for t in vars(part).values() if torch.is_tensor(t)]
    module = copy.deepcopy(module, {id(t): t.detach().clone() for t in kept}).double()
    args = promoted(tuple(part.detach() if torch.is_tensor(part) else part for part in args))
    reset_generators = _saved_generators()
    trained = {name: p.detach() for name, p in module.named_parameters() if p.requires_grad}
    # Where each parameter is kept, which may be several places. `functional_call` is far slower.
    names = {p: name for name, p in module.named_parameters() if name in trained}
    owners = [part._parameters for part in module.modules()]
    places = [(owner, key, names[p]) for owner in owners for key, p in owner.items() if p in names]

    def forward(x: dict[str, Any]) -> Any:
        for owner, key, name in places:
            owner[key] = x[name]
        inputs = x["input"] if isinstance(x["input"], tuple) else (x["input"],)
        copies = [part.clone() if torch.is_tensor(part) else part for part in inputs]
        reset_generators()  # So that dropout draws the same mask each time.
        return module(*copies, *args)

    if isinstance(x0, np.ndarray):
        x0 = torch.tensor(x0, device=next((p.device for p in module.parameters()), None))
    start = {"input": promoted(x0), **trained}
    try:
        forward(start)
    except RuntimeError:  # It may make float32 tensors of its own.
        return float64()(forward), start
    return forward, start


def _saved_generators() -> Callable[[], None]:
    """A function that puts PyTorch's random generators back as they are now. Each GPU has one."""
    torch = sys.modules["torch"]
    on_cpu = torch.get_rng_state()
    on_gpus = torch.cuda.get_rng_state_all() if torch.cuda.is_initialized() else []

    def reset() -> None:
        torch.set_rng_state(on_cpu)
        torch.cuda.set_rng_state_all(on_gpus)

    return reset


@contextmanager
def no_side_effects() -> Iterator[None]:
    """Silence f, as steps out of its domain are part of the method, and protect its modules."""
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"), ExitStack() as stack:
        if "torch" in sys.modules:
            _protect_modules(stack)
        yield


def _protect_modules(stack: ExitStack) -> None:
    """Run each module on copies of its buffers, and restore its parameters as `stack` closes."""
    torch = sys.modules["torch"]
    seen, buffers = set(), []
    stack.callback(_saved_generators())

    def restore(parameter: Any, data: Any, saved: Any, grad: Any) -> None:
        parameter.data = data.copy_(saved)
        parameter.grad = grad

    def before(module: Any, _: Any) -> None:
        for p in module._parameters.values():
            if type(p) is torch.nn.Parameter and p not in seen:
                seen.add(p)
                grad = None if p.grad is None else p.grad.clone()
                stack.callback(restore, p, p.data, p.data.clone(), grad)
        buffers.append(own := {name: b for name, b in module._buffers.items() if b is not None})
        module._buffers.update(
            {name: b.clone() for name, b in own.items() if not torch.nn.parameter.is_lazy(b)}
        )

    def after(module: Any, *_: Any) -> None:
        module._buffers.update(buffers.pop())

    hooks = torch.nn.modules.module
    stack.enter_context(hooks.register_module_forward_pre_hook(before))
    stack.enter_context(hooks.register_module_forward_hook(after, always_call=True))
