# Luxonis OAK-D, as depthai_ros_driver's camera.launch.py starts it: depth is aligned with colour.
camera:
  height: 0.3
  color: {width: 1280, height: 720, fx: 931.2, fy: 931.2, cx: 639.5, cy: 359.5, model: rational_polynomial,
          distortion: [0.08, -0.1, 0, 0, 0, 0.02, 0, 0]}
parameters:
  rgb_topic: oak/rgb/image_raw
  rgb_info_topic: oak/rgb/camera_info
  depth_topic: oak/stereo/image_raw
  depth_info_topic: oak/stereo/camera_info
  sim_rgb_encoding: bgr8
  sim_depth_encoding: 16UC1
  sim_noise: min_range_m=0.8,max_range_m=12,depth_sigma=0.003,holes=0.03
  sim_delay_s: 0.1
advice: set camera.i_pipeline_type to RGBD
