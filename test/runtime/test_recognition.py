import json

import numpy as np
import pytest
from PIL import Image
from scipy.stats import mannwhitneyu

from vln_robot.cli.main import main


@pytest.fixture
def see(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main(["see", "--json", "--threads=1", *map(str, arguments)])
        out, err = capsys.readouterr()
        return status, [json.loads(line) for line in out.splitlines()], err

    return run


def test_sofas_are_found_in_photographs(see, shared, tmp_path):
    boxes = json.loads((shared / "data/photos/boxes.json").read_text())
    kinds = {name: {kind for kind, *_ in own} for name, own in boxes.items()}
    sets = [
        [name for name in kinds if ("sofa" in kinds[name]) == has][:15] for has in (True, False)
    ]
    status, lines, _ = see(*(shared / "data/photos" / name for names in sets for name in names))
    assert status == 0
    scores = [line["objects"]["sofa"] for line in lines]
    assert mannwhitneyu(scores[:15], scores[15:]).statistic / 15**2 > 0.75
    assert set.union(*kinds.values()) - {"laptop", "door"} <= lines[0]["objects"].keys()
    assert all(0 <= score <= 1 for line in lines for score in line["objects"].values())
    assert Image.open(tmp_path / "seen.png").height > 1000


def test_a_picture_is_the_same_however_it_was_saved(see, frame, tmp_path):
    image, turned = Image.fromarray(frame.rgb), Image.Exif()
    turned[0x0112] = 6  # a phone that was held upright
    image.save(tmp_path / "plain.png")
    image.convert("RGBA").save(tmp_path / "with alpha.PNG", "PNG")
    image.rotate(90).save(tmp_path / "phone.png", exif=turned)
    _, (plain, *others), _ = see("plain.png", "with alpha.PNG", "phone.png")
    for other in others:
        assert other["room"] == plain["room"]
        np.testing.assert_allclose(*(list(x["objects"].values()) for x in (plain, other)))


def test_bad_pictures_are_named_and_no_drawing_is_overwritten(see, frame, tmp_path):
    Image.fromarray(frame.rgb).save(tmp_path / "seen.png")
    before = (tmp_path / "seen.png").read_bytes()
    (tmp_path / "cut.png").write_bytes(before[:200])
    (tmp_path / "notes.jpg").write_text("not a picture")
    for name in ("cut.png", "notes.jpg", "absent.jpg"):
        status, _, error = see(name, "--model=compact")
        assert (status, name in error) == (2, True)
    assert see("seen.png", "--output=seen.png")[0] == 2
    assert see("seen.png", "--model=compact")[0] == 0
    assert (tmp_path / "seen.png").read_bytes() == before
    assert (tmp_path / "seen-2.png").exists()
