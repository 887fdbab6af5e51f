"""Meta-gradients against finite differences, in float64, on small encoders of the real classes."""

import pytest
import torch

from vln_robot.adapt.adam import BETAS, Moments, adam_step
from vln_robot.adapt.affine import AffineLayers
from vln_robot.adapt.maml import adapt, meta_loss
from vln_robot.adapt.student import Pairs, Student
from vln_robot.core.ranks import Ranks
from vln_robot.networks.encoders import DepthEncoder, RgbEncoder
from vln_robot.runtime.architecture import Trunk
from vln_robot.train.optimise import Run, Stage

SMALL = {"image_size": 16, "stages": (1, 1), "planes": 4, "grid": (1, 1)}
ENCODERS = {
    "rgb": lambda: RgbEncoder(Trunk(block="basic", compress_to=5, **SMALL), normalize=True),
    "paper rgb": lambda: RgbEncoder(Trunk(**SMALL), normalize=True),
    "paper depth": lambda: DepthEncoder(Trunk(norm_groups=2, compress_to=6, **SMALL)),
}


@pytest.fixture(params=ENCODERS)
def task(request):
    """A student, and two sets of pairs."""
    torch.manual_seed(0)
    encoder = ENCODERS[request.param]().double()
    for name, weight in encoder.named_parameters():
        if name.endswith("bias"):  # away from the ReLUs' kinks
            weight.data.uniform_(0.1, 0.5)
    shape, top = ((3, 16, 16), 8) if "depth" in request.param else ((3, 16, 16, 3), 255)
    student, sets = Student(encoder), []
    for _ in range(2):
        images = top * torch.rand(shape, dtype=torch.float64)
        sets.append(Pairs(images, torch.rand_like(encoder(images))))
    return student, *sets


def assert_slope(loss, point, gradient):
    assert gradient.norm() > 0
    for direction in (gradient, torch.randn_like(point)):
        step = 1e-7 * direction / direction.norm()
        change = float(loss(point + step) - loss(point - step)) / 2e-7
        assert change == pytest.approx(float((gradient * step).sum()) / 1e-7, rel=1e-3, abs=1e-8)


def test_mamls_gradient_is_of_second_order(task):
    student, shots, query = task

    def loss(weights, first_order=False):
        return meta_loss(student, weights, shots, query, 3, 1e-3, first_order=first_order)

    full = torch.func.grad(loss)(student.weights)
    assert_slope(loss, student.weights, full)
    adapted = adapt(student, student.weights, [shots] * 3, 1e-3)
    first = torch.func.grad(loss)(student.weights, True)
    torch.testing.assert_close(first, torch.func.grad(student.loss)(adapted, query))
    assert (full - first).norm() > 0.01 * first.norm()


def test_the_spreads_learn_through_the_pseudo_seen_update(task):
    student, seen, unseen = task
    layers, weights = AffineLayers(student, 0.05), student.weights.clone().requires_grad_()
    moments = Moments(torch.zeros_like(weights), torch.full_like(weights, 1e-4), 50)

    def losses(spreads):
        torch.manual_seed(1)
        layers.spreads.data = spreads
        return layers.look_ahead(
            weights, seen, unseen, lambda g: adam_step(weights.detach(), g, moments, 0.01)[0]
        )

    start = layers.spreads.detach().clone()
    sum(losses(start)).backward()
    assert_slope(lambda spreads: losses(spreads)[1].detach(), start, layers.spreads.grad)
    layers.spreads.data = start
    torch.manual_seed(1)
    (expected,) = torch.autograd.grad(layers.seen_loss(weights, seen), weights)
    torch.testing.assert_close(weights.grad, expected)  # nothing of the pseudo-unseen loss


def test_nothing_is_sampled_once_the_layers_are_out(task):
    student, seen, _ = task
    before, layers = student.loss(student.weights, seen), AffineLayers(student, 0.3)
    assert len({float(layers.seen_loss(student.weights, seen).detach()) for _ in range(2)}) == 2
    assert student.loss(student.weights, seen) == before


def test_the_inner_loop_is_adam():
    weights = torch.nn.Parameter(torch.tensor([1.0, -2.0]))
    optimiser = torch.optim.Adam([weights], 0.1, BETAS)
    ours, moments = weights.detach().clone(), Moments()
    for _ in range(5):
        weights.grad = weights.detach() ** 3
        optimiser.step()
        ours, moments = adam_step(ours, ours**3, moments, 0.1)
    torch.testing.assert_close(ours, weights.detach())


def test_the_update_that_is_looked_through_is_the_one_that_is_made(tmp_path):
    model, previews = torch.nn.ParameterList([torch.tensor([3.0, -0.2])]), []
    stage = Stage(Run(tmp_path, 0, Ranks(), torch.device("cpu")), "a", model, 20, 0.1, 0)

    def losses(*_):
        previews.append(stage.preview(model[0], 2 * model[0].detach()))
        return {"square": model[0].square().sum()}

    for step in range(1, 5):
        stage.advance(losses, step)
        torch.testing.assert_close(model[0].detach(), previews[-1])
