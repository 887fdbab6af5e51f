"""Run the real ROS nodes on a simulated robot in a new house, and draw the run."""

import argparse

from vln_robot.cli.options import add_policy, conclude, gif_path, navigator_options, policy_of, say
from vln_robot.cli.progress import Progress, ending, stop_signals_interrupt

IMAGE_SIZE = 256


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--instruction", metavar="TEXT", help="your own words, instead of the house's sample route"
    )
    parser.add_argument("--seed", type=int, default=0, help="a new seed makes a new house")
    parser.add_argument("--output", type=gif_path, default="demo.gif", metavar="FILE.gif")
    parser.add_argument("--scene", metavar="FILE", help="a GLB or OBJ scan, instead of a new house")
    add_policy(parser, "auto", threads=1)


def run(args: argparse.Namespace) -> int:
    from vln_robot.camera import Camera
    from vln_robot.core.files import replacing
    from vln_robot.core.pose import Pose
    from vln_robot.draw.film import MAP_SIZE, Shot, write_film
    from vln_robot.draw.house_map import HouseMap
    from vln_robot.language.request import first_route
    from vln_robot.policies.checks import checked_reset
    from vln_robot.robot.presets import simulated_camera
    from vln_robot.ros.tools.sim_bringup import SimBringup
    from vln_robot.sim.dataset import EpisodeDataset
    from vln_robot.sim.embedded import EmbeddedWorld
    from vln_robot.sim.episode import SUCCESS_M
    from vln_robot.sim.scene import Scene

    stated = simulated_camera(args.camera, IMAGE_SIZE)
    camera = (stated or Camera()).sized(IMAGE_SIZE, IMAGE_SIZE)
    episode = EpisodeDataset("val_unseen", args.seed, args.scene).episode(0)
    own_words = args.instruction is not None
    text = args.instruction if own_words else first_route(episode.wordings)
    taken = checked_reset(policy_of(args, stated), [text])  # so that a refusal starts no node
    words = taken.words[0] if taken.words else text.split()
    world = EmbeddedWorld()
    world.reset(episode)
    picture = args.output.with_name(f"{args.output.stem}-house.png")
    with replacing(picture) as scratch:
        HouseMap(world.scene, (1200, 900)).draw(episode, [episode.start], route=not own_words).save(
            scratch
        )
    say(args, f"Instruction: {text}\nThe house is in {picture}; the red arrow is the robot.")

    stop_signals_interrupt()
    settings = {"speed": 100, "image_size": IMAGE_SIZE, "data": args.scene or ""}
    settings |= {"seed": args.seed, "policy": args.policy, "camera": args.camera}
    settings |= navigator_options(args)
    with SimBringup({name: str(value) for name, value in settings.items()}) as bringup:
        recorded = bringup.run([text], Progress(args).show)
    say(args, ending(recorded.status))

    shots = []
    for world.pose, report in zip(recorded.poses, recorded.decision_reports, strict=True):
        direction = report.step.command.direction
        shots.append(Shot(world.pose, world.observe(camera), direction, report.attention))
    if shots:
        plan = HouseMap(world.scene, MAP_SIZE)
        write_film(
            args.output,
            words,
            shots,
            lambda n: plan.draw(episode, recorded.poses[:n], route=not own_words),
        )
        say(args, f"The run is in {args.output}.")
    end = Pose(*recorded.end.pose)
    distance = world.distance_to_goal(end.xy)
    success = recorded.status.state == "arrived" and distance < SUCCESS_M
    result = {
        "state": recorded.status.state,
        "steps": recorded.status.step,
        "ne": distance,
        "success": success,
    }
    goal = "the sample route's goal" if own_words else "the goal"
    where = f"{world.scene.house.whereabouts(end.xy)}, " if isinstance(world.scene, Scene) else ""
    conclude(args, result, f"It stands {where}{distance:.2f} m from {goal}.")
    return int(not recorded.status.succeeded)
