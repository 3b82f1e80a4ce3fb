# The style sheet is compiled in, so that the pages need no installed file.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS web/style.css)
file(READ web/style.css style HEX)
string(REGEX REPLACE "(..)" "0x\\1," style ${style})
file(CONFIGURE OUTPUT style_css.h CONTENT "${style} 0\n")

gpudeps_layer(server USES catalog PACKAGES libmicrohttpd)
target_include_directories(server PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(gpudepsd main.c)
target_link_libraries(gpudepsd server)
install(TARGETS gpudepsd)
