# Orbbec Gemini 330 series, as OrbbecSDK_ROS2 starts it: not aligned.
camera:
  height: 0.3
  color: {width: 1280, height: 720, fx: 686.3, fy: 686.3, cx: 639.5, cy: 359.5}
  depth: {width: 848, height: 480, fx: 424.0, fy: 424.0, cx: 423.5, cy: 239.5}
parameters:
  rgb_topic: camera/color/image_raw
  rgb_info_topic: camera/color/camera_info
  depth_topic: camera/depth/image_raw
  depth_info_topic: camera/depth/camera_info
  sim_depth_encoding: 16UC1
  sim_noise: min_range_m=0.2,max_range_m=10,depth_sigma=0.002,holes=0.03
advice: start the driver with enable_depth:=true
