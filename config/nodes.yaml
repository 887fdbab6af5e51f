# Every parameter of the nodes, at its default. Put those that differ for your robot into a file
# of the same form, and pass it as params_file:=FILE; `vln-robot doctor` writes one. What is in
# that file wins over a preset, so leave out what you don't change. They are read at start-up,
# and a name that isn't here is refused.

/**:
  ros__parameters:
    robot: ""                         # a preset from config/robots
    camera: ""                        # a preset or a file, and height=0.2,hfov=60,pitch=10; see docs/cameras.md
    profile: ""                       # the folder that calibration writes
    rgb_topic: rgb/image              # one that ends in /compressed is a CompressedImage
    rgb_info_topic: rgb/camera_info   # where there is CameraInfo, it wins over `hfov`
    depth_topic: depth/image          # or .../compressedDepth
    depth_info_topic: depth/camera_info
    odom_topic: odom
    scan_topic: scan                  # optional
    cmd_vel_topic: cmd_vel
    stamped_cmd_vel: false            # true for a base that takes TwistStamped
    base_frame: base_link             # in TF
    base_height_m: 0.0                # of that frame above the floor
    laser_x_m: 0.0                    # the laser's mount, where TF doesn't give it
    laser_y_m: 0.0
    laser_yaw_deg: 0.0

    # navigator
    policy: auto                      # a name, or package.module:Class
    model: ""                         # default, compact or a folder; empty is the profile's, or else default
    device: auto                      # cuda fails without a GPU; auto says what it chose
    precision: auto
    backend: onnx                     # or tensorrt or torch; see docs/performance.md
    threads: 2
    rolling: false                    # decide the next step before this one ends, and roll on
    adaptation: auto                  # see docs/cameras.md
    max_steps: 500                    # after either of these two, the run fails
    max_run_s: 1200.0
    camera_timeout_s: 1.0             # a stream that pauses or lags for longer ends the run
    frame_wait_s: 5.0                 # for a frame taken after the last step
    step_timeout_s: 20.0              # for the answer to a step

    # drive
    dry_run: false                    # answer each step, and publish no velocity
    allow_unguarded: false            # move although no depth image and no laser scan is published
    simulated: false                  # sim.launch.py sets it: the default body and mount are true
    max_speed_m_s: 0.2
    max_turn_rad_s: 0.6
    max_acceleration_m_s2: 0.5        # stops for safety are immediate
    max_turn_acceleration_rad_s2: 1.5
    stop_speed_m_s: 0.0               # sent for a stop, to a driver that drops a zero velocity
    # With neither a preset nor a size, the robot refuses to move.
    robot_radius_m: 0.0               # of a circle that holds the whole robot; or else a box:
    robot_front_m: 0.0                #   from the point that it turns on
    robot_back_m: 0.0
    robot_width_m: 0.0
    robot_height_m: 1.5               # anything higher is driven under
    margin_m: 0.04                    # kept free round that outline
    unseen_speed_m_s: 0.1             # over floor that the camera hasn't seen
    max_unseen_m: 0.0                 # of such floor in a row; 0 is twice the blind zone, and 0.5 m
    odom_timeout_s: 0.5               # each of these three stops the robot
    sensor_timeout_s: 1.0             # the depth image and the laser scan
    navigator_timeout_s: 0.5
    max_step_age_s: 1.0               # an older step is refused

    # calibration
    second_camera: ""                 # as `camera`, for one that is held at the reference height
    second_rgb_topic: second/rgb/image
    second_rgb_info_topic: second/rgb/camera_info
    second_depth_topic: second/depth/image
    second_depth_info_topic: second/depth/camera_info

    # sim
    world: embedded                   # or habitat
    data: ""                          # VLN-CE's episodes, or a GLB or OBJ scene; instead of a split
    scenes: ""                        # the folder of those episodes' scenes
    split: val_unseen
    seed: 0                           # a new seed makes new houses
    episode: 0                        # change it while running on the topic sim/episode
    image_size: 224                   # the side of a square image; the shorter side of a preset's
    speed: 1.0                        # the most times faster than real time
    sim_rgb_encoding: rgb8            # these dress it as a driver; presets set them
    sim_depth_encoding: 32FC1
    sim_best_effort: ""               # any of rgb, depth, odom and scan, with spaces between
    sim_camera_hz: 10.0
    sim_delay_s: 0.0                  # of the images
    sim_noise: ""                     # as `evaluate --noise`
    sim_laser_height_m: 0.18          # 0 for no laser
    sim_base_timeout_s: 0.5           # without a command, after which the base stops; 0 for never
