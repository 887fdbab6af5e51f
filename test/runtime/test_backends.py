import numpy as np
import pytest

from vln_robot import Navigator, VlnError
from vln_robot.runtime.encoder_weights import Agreement, EncoderNotes, EncoderWeights
from vln_robot.runtime.hardware import gpu_present
from vln_robot.runtime.session import chosen_precision

needs_gpu = pytest.mark.skipif(not gpu_present(), reason="needs an NVIDIA GPU")
BACKENDS = [
    ("onnx", "cpu"),
    ("torch", "cpu"),
    *(pytest.param(name, "cuda", marks=needs_gpu) for name in ("onnx", "tensorrt", "torch")),
]


def two_runs(navigator, world, episode):
    """With other numbers of wordings, and a decision taken back in each."""
    numbers = []
    for wordings in (episode.wordings, episode.wordings[:1]):
        world.reset(episode)
        navigator.reset(wordings)
        for step in range(6):
            action = world.oracle_action()
            decision = navigator.step(*world.observe(navigator.bundle.sized()), None, action)
            numbers += [*decision.probabilities, decision.progress, *decision.attention[-1]]
            if step == 3:
                navigator.take_back()
            world.step(action)
    return numbers


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-3), ("fp16", 0.02)])
@pytest.mark.parametrize(("backend", "device"), BACKENDS)
def test_every_backend_decides_alike(world, episode, backend, device, precision, tolerance):
    plain = Navigator.load("compact", device="cpu", precision="fp32", threads=1)
    other = Navigator.load(
        "compact", device=device, precision=precision, threads=1, backend=backend
    )
    assert (other.device, other.precision) == (device, precision)
    tolerance /= 10 if (device, precision) == ("cpu", "fp32") else 1
    np.testing.assert_allclose(
        two_runs(other, world, episode), two_runs(plain, world, episode), atol=tolerance
    )


@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_a_decision_taken_back_is_made_again(frame, backend):
    navigator = Navigator.load("compact", backend=backend, threads=1)
    navigator.reset("Turn left and leave the room.")
    first, second = (navigator.step(*frame).probabilities for _ in range(2))
    navigator.take_back()
    assert (navigator.step(*frame).probabilities == second).all()
    assert (first != second).any()


@pytest.mark.skipif(gpu_present(), reason="there is a GPU")
@pytest.mark.parametrize(
    "asked", [{"device": "cuda"}, {"backend": "tensorrt"}, {"device": "cuda", "backend": "torch"}]
)
def test_a_missing_gpu_is_named(asked):
    with pytest.raises(VlnError, match=r"(CUDA|TensorRT) was asked for"):
        Navigator.load("compact", **asked)


@pytest.mark.skipif(gpu_present(), reason="there is a GPU")
def test_a_driver_without_its_libraries_leaves_auto_on_the_cpu(monkeypatch, capsys):
    monkeypatch.setattr("vln_robot.runtime.onnx_session.gpu_present", lambda: True)
    navigator = Navigator.load("compact")
    assert (navigator.device, navigator.precision) == ("cpu", "int8")
    assert not capsys.readouterr().out  # which --json keeps for JSON


def test_auto_takes_fp16_only_once_it_has_been_checked():
    good, bad = (Agreement(moves=300, same_moves=n, stops=9, same_stops=9) for n in (300, 290))
    encoder_sets = [
        EncoderWeights(notes=EncoderNotes(int8=good, fp16=one)) for one in (None, bad, good)
    ]
    assert [chosen_precision("auto", "cuda", one) for one in encoder_sets] == [
        "fp32",
        "fp32",
        "fp16",
    ]
