"""PyTorch's tensors are copied and put back like arrays, and are never counted as nothing."""

import copy

import numpy as np
import pytest
from helpers import needs

import labkit
from labkit.measure.running.arguments import Arguments

pytestmark = pytest.mark.filterwarnings("ignore:Sparse")


@pytest.fixture
def torch():
    return needs("torch")


def kinds_of_tensor(torch):
    plain = torch.arange(6.0).reshape(2, 3)
    with_gradient = torch.nn.Parameter(plain.clone())
    with_gradient.grad, with_gradient.label = plain + 1, "w"
    with torch.inference_mode():
        inferred = plain * 2
    return [
        *(plain, plain.T, plain[:, 1], plain[0].expand(4, 3), plain.bfloat16(), plain[:0]),
        *(with_gradient, with_gradient * 2, inferred, plain.to_sparse(), plain.to_sparse_csr()),
    ]


def test_a_copy_is_like_its_original(torch):
    for tensor in kinds_of_tensor(torch):
        (new,) = Arguments((tensor,)).fresh()[0]
        torch.testing.assert_close(new, tensor, check_stride=tensor.layout == torch.strided)
        assert new is not tensor
        assert (type(new), vars(new)) == (type(tensor), vars(tensor))
        assert (new.requires_grad, new.is_leaf) == (tensor.requires_grad, tensor.is_leaf)


def test_copies_overlap_as_their_originals_do(torch):
    x = torch.zeros(4)
    whole, part = Arguments((x, [x[2:]])).fresh()[0]
    whole += 1
    assert (part[0].tolist(), x.tolist()) == ([1, 1], [0] * 4)


def test_a_held_tensor_of_each_kind_is_put_back(torch):
    for tensor in kinds_of_tensor(torch):

        def spoil(t=tensor):
            with torch.inference_mode():
                (t.data[0] if t.layout == torch.strided and len(t) else t).zero_()

        before = tensor.detach().clone()
        labkit.profile(spoil)
        torch.testing.assert_close(tensor.detach(), before)


def test_doing_nothing_differs_from_work_in_place(torch):
    x = torch.linspace(-1, 1, 50)
    both = labkit.compare(torch.relu_, lambda t: t.clamp_(min=0), lambda t: t, args=(x,))
    assert [variant.verdict == "differs" for variant in both.variants] == [False, False, True]
    assert x[0] == -1


def test_a_training_step_leaves_the_model_and_its_optimizer_as_they_were(torch):
    model = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.BatchNorm1d(4))
    optimizer, x = torch.optim.Adam(model.parameters()), torch.randn(8, 3)

    def step(x):
        optimizer.zero_grad()
        model(x).pow(3).sum().backward()
        optimizer.step()

    def state():
        grads = [p.grad for p in model.parameters()]
        return copy.deepcopy([model.state_dict(), optimizer.state_dict()["state"], grads])

    for _ in range(2):  # before the optimizer has any state, and after
        before = state()
        report = labkit.profile(step, (x,))
        torch.testing.assert_close(state(), before, rtol=0, atol=0)
        assert "has not put back" not in " ".join(report.notes)
        step(x)


def test_gradients_count_in_agreement(torch):
    model, x = torch.nn.Linear(3, 1), torch.ones(2, 3, requires_grad=True)

    def backward(scale):
        return lambda x: (scale * model(x)).sum().backward()

    for _ in range(2):  # before the model has gradients, and after
        both = labkit.compare(backward(1), backward(1), backward(5), args=(x.detach(),))
        assert (both.variants[1].difference, both.variants[1].checked) == (None, True)
        assert both.variants[2].difference.startswith("model.weight.grad differs")
        backward(1)(x)
    both = labkit.compare(lambda x: x.sum().backward(), lambda x: x.mean().backward(), args=(x,))
    assert both.variants[1].difference.startswith("argument 0.grad differs")


def test_a_lazy_module_stays_usable(torch):
    model, x = torch.nn.Sequential(torch.nn.LazyLinear(4)), torch.ones(2, 3)
    both = labkit.compare(model, model.forward, args=(x,))
    assert (both.variants[1].difference, model(x).shape) == (None, (2, 4))
    assert "changed `self.0`" in " ".join(both.notes)


@pytest.mark.filterwarnings("ignore")
def test_a_traced_module_is_put_back(torch):
    x = torch.randn(4, 3)
    traced = torch.jit.trace(torch.nn.BatchNorm1d(3), x)
    before = int(traced.num_batches_tracked)
    labkit.profile(lambda x: traced(x), (x,))
    assert traced.num_batches_tracked == before


def test_a_parameter_that_something_else_knows_is_passed_as_it_is(torch):
    w = torch.ones(3, requires_grad=True)
    optimizer, moved = torch.optim.SGD([w], lr=1), set()

    def step(w):
        w.sum().backward()
        optimizer.step()
        moved.add(bool(w[0] < 1))

    labkit.profile(step, (w,))
    assert (moved, w.tolist(), w.grad) == ({True}, [1, 1, 1], None)
    labkit.profile(lambda y, w: torch.autograd.grad(y, w, retain_graph=True), ((w * w).sum(), w))


def test_a_copy_without_its_history_is_owned_up_to(torch):
    w = torch.ones(3, requires_grad=True)
    report = labkit.profile(lambda y: y.sum().backward(), (w * w,))
    assert w.grad is None
    assert "a backward pass stops at it" in " ".join(report.notes)


def test_a_block_is_judged_by_what_it_uses(torch, module):
    unused, x = torch.ones(3), np.ones(99)
    with labkit.budget(allocations=1):
        x * 2
    with labkit.count() as counts:
        unused * 2
    user = module(
        "import labkit, torch\nt = torch.ones(3)\nwith labkit.count() as c: t = len(t * 2)"
    )
    assert counts.allocations is user.c.allocations is None


def test_no_way_of_reaching_a_tensor_counts_as_zero(torch):
    class Box:
        def __init__(self):
            self.items = {"t": [torch.ones(99)]}

        def work(self):
            return self.items["t"][0] * 2

    t, box, ones = torch.ones(99), Box(), torch.ones
    calls = [
        (torch.relu, (t,)),
        (t.exp, ()),
        (ones, (99,)),
        (lambda: ones(99), ()),
        (lambda: t + t, ()),
        (abs, (t,)),
        (box.work, ()),
        (torch.nn.ReLU(), (t,)),
    ]
    for function, args in calls:
        assert labkit.profile(function, args).counts.allocations is None
        assert labkit.profile(function, args, once=True).counts.allocations is None

    def counted(function, args):
        with labkit.count() as counts:
            function(*args)
        return counts.allocations

    assert [counted(*call) for call in calls] == [None] * len(calls)
    assert counted(np.ones, (99,)) == 1


def test_an_import_inside_a_function_is_noticed(torch):
    def whole_module():
        import torch

        return torch.ones(99)

    def one_name():
        from torch import ones

        return ones(99)

    for function in (whole_module, one_name):
        with labkit.count() as counts:
            function()
        assert counts.allocations is None


def test_one_call_updates_the_real_parameters(torch):
    def step(parameters):
        for parameter in parameters:
            parameter.data.fill_(7)

    model = torch.nn.Linear(1, 1)
    labkit.profile(step, (list(model.parameters()),), once=True)
    assert model.weight.item() == 7


def test_forgetting_to_clear_the_gradients_differs(torch):
    model = torch.nn.Linear(4, 1)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)

    def forgetful(x):
        model(x).pow(2).mean().backward()
        optimizer.step()

    def right(x):
        optimizer.zero_grad()
        forgetful(x)

    both = labkit.compare(right, right, forgetful, args=(torch.ones(8, 4),))
    assert both.variants[1].difference is None
    assert both.variants[2].difference.startswith("on a second call")
