# TurtleBot 4 Standard, with its OAK-D.
carries: oakd
camera: {height: 0.244, x: -0.06}
parameters:
  rgb_topic: oakd/rgb/image_raw
  rgb_info_topic: oakd/rgb/camera_info
  depth_topic: oakd/stereo/image_raw
  depth_info_topic: oakd/stereo/camera_info
  stamped_cmd_vel: true
  robot_radius_m: 0.175
  robot_height_m: 0.38
  laser_x_m: -0.04
  laser_yaw_deg: 90.0
  sim_laser_height_m: 0.193
  sim_best_effort: odom
humble: {stamped_cmd_vel: false}
advice: >-
  a TurtleBot 4 comes with depth off; in turtlebot4_bringup's oakd_pro.yaml or oakd_lite.yaml,
  set camera.i_pipeline_type to RGBD and rgb.i_publish_topic to true
