# Teleoperation wins over vln_robot; see docs/safety.md.
twist_mux:
  ros__parameters:
    use_stamped: true   # as stamped_cmd_vel; Jazzy's twist_mux needs it set, and Humble's ignores it
    topics:
      vln: {topic: cmd_vel_vln, timeout: 0.5, priority: 10}
      teleop: {topic: cmd_vel_teleop, timeout: 2.0, priority: 100}
