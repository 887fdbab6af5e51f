# Unitree Go2 under go2_ros2_sdk. It has no depth camera: a RealSense is taken to be on its head.
# The heights are estimates; `calibrate` measures the camera's.
carries: realsense
camera: {height: 0.42, x: 0.3}
parameters:
  base_height_m: 0.32
  robot_front_m: 0.35
  robot_back_m: 0.35
  robot_width_m: 0.31
  robot_height_m: 0.5
  stop_speed_m_s: 0.001   # this driver drops a command that is all zeros, and rounds to 0.01
  sim_laser_height_m: 0.27
