"""How the robot's base takes velocities."""

from geometry_msgs.msg import Twist, TwistStamped

from vln_robot.settings import Record


class BaseSettings(Record, frozen=True, kw_only=True):
    cmd_vel_topic: str = "cmd_vel"
    stamped_cmd_vel: bool = False

    @property
    def message_type(self) -> type:
        return TwistStamped if self.stamped_cmd_vel else Twist
