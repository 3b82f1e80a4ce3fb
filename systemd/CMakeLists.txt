# The units name the programs without a folder, which systemd finds in /usr/local/bin and /usr/bin.
install(FILES gpudeps-rebuild.service gpudeps-rebuild.timer gpudeps-clean.service gpudeps-clean.timer
  DESTINATION lib/systemd/system)
if(GPUDEPS_SERVER)
  install(FILES gpudepsd.service gpudepsd.socket DESTINATION lib/systemd/system)
endif()
