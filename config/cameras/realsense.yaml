# Intel RealSense D435, as realsense-ros's rs_launch.py starts it: not aligned, not synchronised.
camera:
  height: 0.3
  color: {width: 1280, height: 720, fx: 931.2, fy: 931.2, cx: 639.5, cy: 359.5}
  depth: {width: 848, height: 480, fx: 446.8, fy: 446.8, cx: 423.5, cy: 239.5}
  depth_to_color: [0.015, 0, 0, 0, 0, 0]
parameters:
  rgb_topic: camera/camera/color/image_raw
  rgb_info_topic: camera/camera/color/camera_info
  depth_topic: camera/camera/depth/image_rect_raw
  depth_info_topic: camera/camera/depth/camera_info
  sim_depth_encoding: 16UC1
  sim_noise: min_range_m=0.2,max_range_m=10,depth_sigma=0.003,holes=0.03
advice: start the driver with enable_depth:=true
