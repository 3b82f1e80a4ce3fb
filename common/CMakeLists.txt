gpudeps_layer(common USES Threads::Threads ${CMAKE_DL_LIBS}
  PACKAGES jansson libarchive libcrypto libcurl liblz4 libzstd yaml-0.1 zlib)
