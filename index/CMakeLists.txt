gpudeps_layer(index USES common PACKAGES libelf EXCLUDE ^catalog/)
# Apart from the rest, so that the client needs no LMDB.
if(GPUDEPS_SERVER)
  add_subdirectory(catalog)
endif()
