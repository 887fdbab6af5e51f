<?xml version="1.0" encoding="UTF-8"?>
<!-- For the camera's driver: export FASTRTPS_DEFAULT_PROFILES_FILE=/path/to/fastdds.xml
     An image overflows Fast DDS's usual 512 kB of shared memory, and is then late or lost. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large</transport_id>
      <type>SHM</type>
      <segment_size>33554432</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_images" is_default_profile="true">
    <rtps>
      <userTransports><transport_id>large</transport_id></userTransports>
    </rtps>
  </participant>
</profiles>
