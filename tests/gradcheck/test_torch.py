"""PyTorch's functions and modules."""

import copy

import pytest

from logitproof import check_gradient, check_vjp

torch = pytest.importorskip("torch")
nn, checkpoint = torch.nn, pytest.importorskip("torch.utils.checkpoint").checkpoint


class Scaled(torch.autograd.Function):
    """The identity, with its backward pass multiplied by `factor`."""

    @staticmethod
    def forward(ctx, x, factor):
        ctx.factor = factor
        return x.clone()

    @staticmethod
    def backward(ctx, u):
        return ctx.factor * u, None


class DeadBias(nn.Linear):
    def forward(self, x):
        return x @ self.weight.T + Scaled.apply(self.bias, 0)


@pytest.fixture
def network():
    torch.manual_seed(0)
    layers = nn.Linear(6, 16), nn.BatchNorm1d(16), nn.ReLU(inplace=True), nn.Linear(16, 2)
    return nn.Sequential(*layers), torch.randn(30, 6)


def assert_unchanged(model, before):
    torch.testing.assert_close(model.state_dict(), before.state_dict(), rtol=0, atol=0)
    assert all(parameter.grad is None for parameter in model.parameters())


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_function_that_ignores_its_cotangent(dtype):
    class Cube(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(x)
            return x**3

        @staticmethod
        def backward(ctx, u):
            return 3 * ctx.saved_tensors[0] ** 2

    x0 = torch.tensor([0.5, -1.0, 2.0], dtype=dtype)
    assert check_vjp(lambda x: x**3, None, x0)
    assert "ignores its cotangent" in check_vjp(Cube.apply, None, x0).pattern
    assert check_vjp(lambda x: x.detach() ** 3, None, x0).verdict == "fail"


def test_a_module_is_checked_whole_and_left_alone(network):
    model, X = network
    model.append(nn.Dropout(0.5))
    before, random_state = copy.deepcopy(model), torch.get_rng_state()
    assert check_vjp(model, None, X)
    assert_unchanged(model, before)
    assert torch.equal(torch.get_rng_state(), random_state)
    report = check_vjp(DeadBias(6, 2), None, X)
    assert {entry.name for entry in report.wrong_entries} == {"bias[0]", "bias[1]"}


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_dropout_on_a_gpu():
    model = nn.Sequential(nn.Linear(6, 8), nn.Dropout(0.5)).cuda()
    random_state = torch.cuda.get_rng_state()
    assert check_vjp(model, None, torch.randn(4, 6).numpy())
    assert torch.equal(torch.cuda.get_rng_state(), random_state)


def test_a_module_with_integer_or_several_inputs():
    assert check_vjp(nn.Embedding(20, 4, sparse=True), None, torch.tensor([1, 2, 2]))
    assert check_vjp(nn.Bilinear(3, 5, 5), None, (torch.randn(4, 3), torch.randn(4, 5)))


def test_a_module_that_makes_float32_tensors():
    class Mixer(nn.Module):
        def forward(self, x):
            return x @ torch.ones(3, 2)

    assert check_vjp(Mixer(), None, torch.randn(2, 3))


def test_float32_values_are_held_against_f_in_float64(network):
    model, X = network
    before, x0 = copy.deepcopy(model), dict(model.named_parameters())

    def f(parameters, model):
        return torch.func.functional_call(model, parameters, X).square().mean()

    values = torch.autograd.grad(f(x0, copy.deepcopy(model)), list(x0.values()))
    right = dict(zip(x0, values, strict=True))
    report = check_gradient(f, right, x0, args=(model,))
    assert report.resolution < 1e-3
    for name in ("1.bias", "3.bias"):
        report = check_gradient(f, {**right, name: None}, x0, args=(model,))
        assert f"{name}'] only" in report.pattern
    assert_unchanged(model, before)


def test_a_model_that_f_loads_is_restored(network):
    model, X = network
    before = copy.deepcopy(model)

    def f(vector):
        nn.utils.vector_to_parameters(vector, model.parameters())
        model.zero_grad()
        loss = model(X).square().mean()
        loss.backward()
        return loss, torch.cat([parameter.grad.ravel() for parameter in model.parameters()])

    assert check_gradient(f, True, nn.utils.parameters_to_vector(model.parameters()).detach())
    assert_unchanged(model, before)


@pytest.mark.parametrize("is_dead", [False, True])
def test_a_module_whose_backward_pass_runs_another(is_dead):
    class Checkpointed(DeadBias if is_dead else nn.Linear):
        def forward(self, x, shift):
            return checkpoint(super().forward, x, use_reentrant=True) + shift

    shift = torch.ones(2, requires_grad=True)
    report = check_vjp(Checkpointed(3, 2), None, torch.randn(4, 3), args=(shift,))
    assert report.verdict == ("fail" if is_dead else "pass")
    assert shift.grad is None


def test_a_module_that_keeps_a_computed_tensor():
    class Keeper(nn.Linear):
        def forward(self, x):
            self.latest = super().forward(x)
            return self.latest

    model, X = Keeper(3, 2), torch.randn(4, 3)
    model(X)
    assert check_vjp(model, None, X)


def test_labels_among_the_inputs_stay_as_they_are():
    weights = torch.ones(3, requires_grad=True)

    def f(x):
        return nn.functional.cross_entropy(weights * x[0], x[1])

    assert check_gradient(f, None, (torch.randn(2, 3), torch.tensor([0, 2])))
    assert weights.grad is None
