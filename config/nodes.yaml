# Every parameter of the nodes, at its default. Put those that differ for your robot into a file
# of the same form, and pass it as params_file:=FILE. They are read once, at start-up.

/**:
  ros__parameters:
    camera: ""                        # height=0.2,hfov=60,pitch=10 or a YAML file; "" is 1.25 m, level
    rgb_topic: rgb/image              # rgb8, bgr8, rgba8, bgra8, mono8 or YUV 4:2:2
    rgb_info_topic: rgb/camera_info   # where there is CameraInfo, it wins over `hfov`
    depth_topic: depth/image          # 16UC1 or mono16 in millimetres, or 32FC1 in metres
    depth_info_topic: depth/camera_info
    odom_topic: odom
    scan_topic: scan                  # optional
    cmd_vel_topic: cmd_vel
    stamped_cmd_vel: false            # true for a base that takes TwistStamped

    # navigator
    model: default                    # or a bundle's folder
    device: auto                      # cuda fails without a GPU; auto says what it chose
    precision: auto
    threads: 2
    adaptation: auto                  # re-renders frames unless the camera is the model's own
    max_steps: 500                    # then the run fails
    camera_timeout_s: 1.0             # a stream that pauses for longer ends the run
    frame_wait_s: 5.0                 # for a frame taken after the last step
    step_timeout_s: 20.0              # for the answer to a step

    # drive
    dry_run: false                    # answer each step, and publish no velocity
    max_speed_m_s: 0.2
    max_turn_rad_s: 0.6
    max_acceleration_m_s2: 0.5        # stops for safety are immediate
    max_turn_acceleration_rad_s2: 1.5
    robot_radius_m: 0.18              # of a circle that holds the whole robot
    robot_height_m: 1.5               # anything higher is driven under
    margin_m: 0.04                    # kept free around that circle
    laser_x_m: 0.0                    # the laser's mount on the base
    laser_y_m: 0.0
    laser_yaw_deg: 0.0
    odom_timeout_s: 0.5               # each of these three stops the robot
    sensor_timeout_s: 1.0             # the depth image and the laser scan
    navigator_timeout_s: 0.5
    max_step_age_s: 1.0               # an older step is refused

    # sim
    split: val_unseen
    seed: 0                           # a new seed makes new houses
    episode: 0                        # change it while running on the topic sim/episode
    image_size: 224
    speed: 1.0                        # the most times faster than real time
