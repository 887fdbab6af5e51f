# Hello Robot Stretch, with the arm stowed and the driver in navigation mode. The head's RealSense
# lies on its side. The head moves, so its pitch comes from TF; level, it sees little of the floor.
carries: realsense
moving_camera: true
camera:
  height: 1.322
  x: 0.045
  roll: 90
  color: {width: 1280, height: 720, fx: 931.2, fy: 931.2, cx: 639.5, cy: 359.5}
  depth: null
  depth_to_color: [0, 0, 0, 0, 0, 0]
parameters:
  rgb_topic: camera/color/image_raw
  rgb_info_topic: camera/color/camera_info
  depth_topic: camera/aligned_depth_to_color/image_raw
  depth_info_topic: camera/aligned_depth_to_color/camera_info
  cmd_vel_topic: stretch/cmd_vel
  robot_front_m: 0.05
  robot_back_m: 0.28
  robot_width_m: 0.415
  robot_height_m: 1.45
  laser_yaw_deg: 180.0
  sim_laser_height_m: 0.166
advice: start stretch_core's d435i_high_resolution.launch.py
