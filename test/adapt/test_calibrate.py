import json
import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from vln_robot import Action, Camera, InputError, Navigator
from vln_robot.adapt.samples import Footage, Samples, new_samples_file
from vln_robot.camera.mount import disagreement
from vln_robot.cli.main import main
from vln_robot.runtime.bundle import Bundle
from vln_robot.runtime.encoder_weights import EncoderWeights
from vln_robot.runtime.profile import Profile
from vln_robot.sim.dataset import EpisodeDataset

TRUE = Camera(height=0.35, pitch=-6).sized(96, 96)
STATED = replace(TRUE, height=0.45, pitch=0)
WALKS = 8


@pytest.fixture(scope="module", autouse=True)
def short_calibration():
    """The `calibration` node's test has the full length."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("vln_robot.adapt.training_pairs.SIMULATED_WALKS", WALKS)
        patch.setattr("vln_robot.adapt.fit.STEPS", {"rgb": 20, "depth": 200})
        yield


@pytest.fixture(scope="module")
def samples():
    """A turn on the spot, by a robot that is wrong about its mount."""
    dataset, frames, poses = EpisodeDataset("val_unseen"), [], []
    world = dataset.open()
    world.reset(dataset.episode(0))
    for _ in range(24):
        frames.append(world.observe(TRUE))
        poses.append(world.odometry.matrix())
        world.step(Action.LEFT)
    return Samples(Footage.of(STATED, frames), np.array(poses), np.zeros(24, int))


@pytest.fixture(scope="module")
def folder(samples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("profile")
    samples.save(new_samples_file(folder))
    assert (
        main(["calibrate", "--model=compact", "--samples", str(folder), "--adaptation", "finetune"])
        == 0
    )
    return folder


def test_a_profile_has_the_mount_and_what_improved(folder, cli):
    notes = Profile.open(folder, Bundle.open("compact")).notes
    assert not disagreement(TRUE, notes.camera)
    assert notes.errors["depth"].kept
    assert notes.errors["depth"].after < 0.8 * notes.errors["depth"].before
    assert Image.open(folder / "before_and_after.png").width > 800
    rates = [
        cli(
            "evaluate",
            "--model=compact",
            "--episodes=5",
            "--threads=1",
            "--camera=height=0.35,pitch=-6",
            option,
        )[1]["sr"]
        for option in ("--adaptation=none", f"--profile={folder}")
    ]
    assert rates[1] > rates[0]


def test_another_camera_or_bundle_is_refused(folder, world, tmp_path):
    for camera, seen_by in ((None, TRUE.shrunk(48)), (STATED, TRUE), (TRUE, TRUE)):
        navigator = Navigator.load(camera=camera, profile=folder)
        navigator.reset("turn left")
        assert navigator.step(*world.observe(seen_by)).action == Action.LEFT
    navigator.camera = Camera(height=0.35, pitch=-6, hfov=70)
    with pytest.raises(InputError, match=r"the profile is for a camera 0\.35 m high"):
        navigator.step(*world.observe(TRUE))
    other = shutil.copytree(folder, tmp_path / "other")
    notes = json.loads((other / "profile.json").read_text())
    (other / "profile.json").write_text(json.dumps(notes | {"bundle": "0" * 64}))
    with pytest.raises(InputError, match="another model"):
        Navigator.load(profile=other)


def test_a_profile_selects_its_shipped_model_unless_another_is_named(folder):
    assert Navigator.load(profile=folder).bundle.folder.name == "compact"
    with pytest.raises(InputError, match="name the model compact"):
        Navigator.load("default", profile=folder)


def test_a_profile_of_the_first_format_opens_whole(folder, tmp_path):
    old = shutil.copytree(folder, tmp_path / "old")
    notes = json.loads((old / "profile.json").read_text()) | {"format_version": 1}
    del notes["encoders"]["fp16"]
    (old / "profile.json").write_text(json.dumps(notes))
    first, new = (Navigator.load(profile=one, device="cpu").profile for one in (old, folder))
    assert (first.notes.camera, first.notes.errors) == (new.notes.camera, new.notes.errors)
    assert (first.encoder_weights.data, first.notes.encoders.int8) == (
        new.encoder_weights.data,
        new.notes.encoders.int8,
    )


@pytest.mark.parametrize("renames", [0, 1])
def test_a_kill_leaves_the_old_profile_whole(folder, tmp_path, monkeypatch, renames):
    bundle, copy = Bundle.open("compact"), shutil.copytree(folder, tmp_path / "copy")
    old = Profile.open(copy, bundle)
    new = Profile.of(bundle, "auto", EncoderWeights(), TRUE, TRUE, {})
    allowed, rename = [1] * renames, Path.replace
    with monkeypatch.context() as patch, pytest.raises(IndexError):  # noqa: PT012
        patch.setattr(Path, "replace", lambda *paths: (allowed.pop(), rename(*paths)))
        new.save(copy)
    assert Profile.open(copy, bundle).notes == old.notes
    new.save(copy)
    assert Profile.open(copy, bundle).notes == new.notes
    assert len(list(copy.glob("encoders-*"))) == 1


def test_dark_blurred_and_repeated_samples_are_rejected(samples, tmp_path, cli):
    rgb, poses = samples.own.rgb.copy(), samples.poses.copy()
    rgb[2] //= 12
    rgb[5] = cv2.blur(rgb[5], (7, 1))
    rgb[9], poses[14] = rgb[8], poses[1]
    spoilt = replace(samples, own=samples.own._replace(rgb=rgb), poses=poses)
    faults = {k: fault for k, fault in enumerate(spoilt.faults()) if fault}
    assert faults == {2: "dark", 5: "blurred", 9: "repeated", 14: "repeated"}
    rgb //= 12
    spoilt.save(tmp_path / "dark.safetensors")
    status, _, error = cli(
        "calibrate", "--model=compact", "--samples", tmp_path / "dark.safetensors"
    )
    assert (status, "lights" in error) == (1, True)
    assert not (tmp_path / "profile.json").exists()


def test_nothing_is_kept_that_does_not_improve(tmp_path, cli):
    options = ["--source=sim", "--camera=height=1.25", f"--profile={tmp_path}"]
    status, result, _ = cli("calibrate", "--model=compact", *options)
    assert (status, result["profile"]) == (0, "")
    assert not any(kept for _, _, kept in result["errors"].values())
    assert len(Samples.read(tmp_path).poses) > 25 * WALKS


@pytest.mark.parametrize("keep", [0, 100, -100])
def test_a_cut_file_of_samples_is_named(folder, tmp_path, cli, keep):
    (tmp_path / "cut").write_bytes(next(folder.glob("samples-*")).read_bytes()[:keep])
    status, _, error = cli("calibrate", "--model=compact", "--samples", tmp_path / "cut")
    assert (status, "damaged" in error) == (2, True)
