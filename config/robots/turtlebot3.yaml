# TurtleBot 3 Waffle Pi. It has no depth camera: a RealSense is taken to be in its camera's place.
# Its base has NO command timeout, so it rolls on if the link to it is lost.
carries: realsense
camera: {height: 0.113, x: 0.076}
parameters:
  stamped_cmd_vel: true
  base_frame: base_footprint
  robot_front_m: 0.085
  robot_back_m: 0.197
  robot_width_m: 0.306
  robot_height_m: 0.18
  laser_x_m: -0.064
  sim_base_timeout_s: 0.0
  sim_laser_height_m: 0.132
humble: {stamped_cmd_vel: false}
