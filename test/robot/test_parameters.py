import pytest

from vln_robot import InputError
from vln_robot.robot.parameters import ParameterFile, check_parameters, known_parameters

HEAD = "/**:\n  ros__parameters:\n"
THEIRS = "twist_mux:\n  ros__parameters:\n    topics: {joy: {priority: 9}}\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (path := tmp_path / "robot.yaml").write_text(text, encoding="utf-8")
        return ParameterFile.read(path)

    return read


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no parameters"),
        ("# dry_run: true\n", "no parameters"),
        (HEAD, "line 2: `ros__parameters` has no value"),
        (HEAD + "    dry_run:\n", "line 3: `dry_run` has no value"),
        (HEAD + "\tdry_run: true\n", "line 3 has a tab"),
        (HEAD + "    dry_run:\xa0true\n", "line 3 has a no-break space"),
        (HEAD + "    robot: go2\n\xa0\xa0\xa0\xa0dry_run: true\n", "line 4 has a no-break space"),
        (HEAD + "    robot: go2\n    dry_run:\xa0true\n    threads: 1", "line 4 has a no-break"),
        (HEAD + "    dry_run: true\n    dry_run: false\n", "line 4: `dry_run` is given twice"),
        (HEAD + "    camera: [zed\n", "line 4"),
        ("dry_run: true\n", "line 1: `dry_run` is out of place"),
        ("/**:\n  ros_parameters:\n    dry_run: true\n", "line 3: `dry_run` is out of place"),
    ],
)
def test_a_malformed_file_is_explained(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_file_from_windows_is_read(read):
    text = "\ufeff" + (HEAD + '    camera: ""  # a\xa0comment\n').replace("\n", "\r\n")
    assert read(text).sections == {"/**": {"camera"}}


@pytest.mark.parametrize("others", ["", THEIRS])
@pytest.mark.parametrize(
    ("name", "meant"),
    [("dryrun", "dry_run"), ("max_speed", "max_speed_m_s"), ("robot_radius", "robot_radius_m")],
)
def test_a_misspelt_name_is_refused_with_the_right_one(read, others, name, meant):
    file = read(f"{HEAD}    {name}: 1\n{others}")
    with pytest.raises(InputError, match=f"nearest is '{meant}'"):
        check_parameters("/drive", [name], [name], [file])


def test_a_strange_name_passes_only_in_a_file_that_serves_other_nodes(read):
    names, text = ["wheel_separation"], HEAD + "    wheel_separation: 0.3\n"
    check_parameters("/drive", names, names, [read(text + THEIRS)])
    with pytest.raises(InputError, match="under that node's name"):
        check_parameters("/drive", names, names, [read(text)])


def test_every_node_accepts_the_names_of_the_others():
    names = [*known_parameters(), "qos_overrides./odom.subscription.depth"]
    assert {"policy", "sim_noise", "margin_m"} < set(names)
    check_parameters("/drive", names, names, [])


@pytest.mark.parametrize(("section", "node"), [("driver", "/drive"), ("drive", "/robot1/drive")])
def test_a_section_that_misses_its_node_is_refused(read, section, node):
    file = read(f"{section}:\n  ros__parameters:\n    dry_run: true\n")
    with pytest.raises(InputError, match="dry_run would be ignored"):
        check_parameters(node, [], [], [file])
    check_parameters("/navigator", [], [], [file])
    check_parameters(node, [], [], [read("/robot2/drive: {ros__parameters: {dry_run: true}}")])
