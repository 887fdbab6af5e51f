import pytest

from vln_robot.motion.estop import EstopLatch


@pytest.fixture
def latch(tmp_path):
    return EstopLatch(tmp_path / "estop")


def test_false_releases_only_where_there_is_one_publisher(latch):
    latch.press(publishers=1)
    latch.hear_false(2, 0, live=True)
    assert latch.pressed
    latch.hear_false(1, 5, live=True)
    assert not latch.pressed


def test_a_source_that_always_says_false_is_no_release_once_the_other_has_gone(latch):
    latch.hear_false(1, 0, live=True)
    latch.press(publishers=2)
    for second in range(1, 10):
        latch.hear_false(1, second, live=True)
    assert latch.pressed
    latch.release()
    assert not latch.pressed


@pytest.mark.parametrize(("publishers", "holds"), [(1, False), (2, True)])
def test_after_a_restart_a_latched_false_counts_only_from_the_one_source(
    latch, tmp_path, publishers, holds
):
    latch.press(publishers)
    latch.save()
    restarted = EstopLatch(tmp_path / "estop")
    assert restarted.pressed
    restarted.hear_false(1, 0, live=False)
    restarted.save()
    assert EstopLatch(tmp_path / "estop").pressed == holds
