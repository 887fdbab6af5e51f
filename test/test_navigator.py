import subprocess
import sys

import numpy as np
import pytest

from vln_robot import Action, Camera, InputError, Navigator, VlnError
from vln_robot.evaluate.rollout import navigate

WORDINGS = [
    "Turn left and leave the room.",
    "Go to the kitchen.",
    "Pass the sofa, then stop by the bed.",
]


def decide(navigator, frame, instruction, steps=3):
    navigator.reset(instruction)
    return np.array([navigator.step(*frame).probabilities for _ in range(steps)])


@pytest.mark.parametrize(("side", "action"), [("left", Action.LEFT), ("right", Action.RIGHT)])
def test_the_words_decide_the_first_turn(navigator, frame, side, action):
    navigator.reset(f"Turn {side} and leave the room. Stop by the sofa.")
    decision = navigator.step(*frame)
    assert decision.action == action
    assert decision.probabilities.sum() == pytest.approx(1)
    assert decision.attention[0].shape == (len(navigator.instruction.tokens[0]),)


def test_wordings_count_in_any_order_and_number(navigator, frame):
    three = decide(navigator, frame, WORDINGS)
    np.testing.assert_allclose(decide(navigator, frame, WORDINGS[::-1]), three, atol=1e-5)
    np.testing.assert_allclose(decide(navigator, frame, WORDINGS * 7), three, atol=1e-5)
    assert np.abs(decide(navigator, frame, WORDINGS[0]) - three).max() > 1e-3


def test_tokens_equal_text_and_reset_forgets(navigator, frame):
    expected = decide(navigator, frame, WORDINGS[0], steps=1)[0]
    navigator.reset(tokens=[[*navigator.vocabulary.encode(WORDINGS[0]), 0, 0]])
    np.testing.assert_array_equal(navigator.step(*frame).probabilities, expected)


def test_the_instruction_is_encoded_once(navigator, world, episode, monkeypatch):
    text, calls = navigator._session._graphs["text"], []
    monkeypatch.setattr(text, "run", lambda *x, run=text.run: calls.append(x) or run(*x))
    assert len(navigate(world, navigator, episode.wordings).actions) > 10
    assert len(calls) == 1


def test_missing_depth_is_the_same_in_every_spelling(navigator, frame):
    results = []
    for value in (0, np.nan, np.inf, -np.inf):
        depth = frame.depth.copy()
        depth[20:40] = value
        results.append(decide(navigator, (frame.rgb, depth), WORDINGS[0]))
    assert np.isfinite(results).all()
    assert (np.array(results) == results[0]).all()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rgb, depth: (rgb[..., 0], depth), "H×W×3"),
        (lambda rgb, depth: (rgb.transpose(2, 0, 1), depth), "H×W×3"),
        (lambda rgb, depth: (rgb / 255, depth), "uint8"),
        (lambda rgb, depth: (rgb, (depth * 1000).astype(np.uint16)), "metres"),
        (lambda rgb, depth: (rgb[:0], depth), "each side"),
        (lambda rgb, depth: (rgb, depth, (0, np.nan, 0)), "pose"),
        (lambda rgb, depth: (rgb, depth, None, 7), "previous_action"),
    ],
)
def test_a_bad_frame_is_named_and_leaves_the_run_as_it_was(navigator, frame, spoil, message):
    expected = decide(navigator, frame, WORDINGS[0], steps=2)[1]
    decide(navigator, frame, WORDINGS[0], steps=1)
    with pytest.raises(InputError, match=message):
        navigator.step(*spoil(*frame))
    np.testing.assert_array_equal(navigator.step(*frame).probabilities, expected)


def test_a_bad_instruction_ends_the_run_before_it(navigator, frame):
    navigator.reset(WORDINGS[0])
    with pytest.raises(InputError):
        navigator.reset("")
    with pytest.raises(VlnError, match="reset"):
        navigator.step(*frame)


def test_looking_ahead_shows_what_the_step_will_end_on(navigator, world):
    camera, seen = navigator.bundle.sized(), []
    for _ in range(2):
        navigator.reset(WORDINGS[0])
        ahead = None if seen else world.odometry.after(Action.LEFT)
        navigator.step(*world.observe(camera), world.odometry, ahead=ahead)
        seen.append(navigator.seen[1][:, 30:])  # the left of it is new
        world.step(Action.LEFT)
    assert np.quantile(np.abs(seen[0] - seen[1]), 0.9) < 0.1
    with pytest.raises(InputError, match="needs a `pose`"):
        navigator.step(*world.observe(camera), ahead=(0, 0, 0))


def test_any_image_size_is_taken(navigator):
    frame = np.zeros((480, 640, 3), np.uint8), np.ones((240, 424), np.float32)
    other = Navigator(navigator.bundle, navigator._session, Camera(height=0.2, hfov=60))
    assert decide(other, frame, WORDINGS[0]).shape == (3, 4)


def test_navigating_imports_no_torch():
    script = """
import sys, vln_robot.cli.main
assert "numpy" not in sys.modules
import numpy as np
navigator = vln_robot.Navigator.load()
navigator.reset("go to the kitchen")
navigator.step(np.zeros((96, 96, 3), np.uint8), np.ones((96, 96), np.float32))
assert not {"torch", "rclpy"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
