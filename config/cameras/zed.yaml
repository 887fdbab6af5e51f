# Stereolabs ZED 2i, as zed-ros2-wrapper 5.1 starts it: rectified and aligned.
camera:
  height: 0.3
  color: {width: 960, height: 540, fx: 402.8, fy: 402.8, cx: 479.5, cy: 269.5}
parameters:
  rgb_topic: zed/zed_node/rgb/color/rect/image
  rgb_info_topic: zed/zed_node/rgb/color/rect/camera_info
  depth_topic: zed/zed_node/depth/depth_registered
  depth_info_topic: zed/zed_node/depth/camera_info
  sim_rgb_encoding: bgra8
  sim_noise: min_range_m=0.3,max_range_m=15,depth_sigma=0.002,holes=0.02
advice: set depth.depth_mode to anything but NONE
