pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)
set(GPUDEPS_TOOLS ${PROJECT_SOURCE_DIR}/build/tools CACHE PATH "Where ./dev puts toolkits, MinIO and NCCL")

add_executable(harness helpers/harness.c)
target_link_libraries(harness server)

# These are loaded into programs of every kind, so they are never built with a sanitizer.
function(gpudeps_plain_library name source)
  add_library(${name} MODULE ${source})
  set_target_properties(${name} PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra" LINK_OPTIONS "" ${ARGN})
  target_link_libraries(${name} ${CMAKE_DL_LIBS})
endfunction()
gpudeps_plain_library(faults helpers/faults.c LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
foreach(driver cuda nvidia-ml)
  gpudeps_plain_library(${driver} helpers/driver.c SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/driver)
endforeach()

# Criterion passes a test that leaks, unless told otherwise.
function(gpudeps_test name program)
  add_test(NAME ${name} COMMAND ${program} --jobs 1 --verbose ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 3600 FAIL_REGULAR_EXPRESSION LeakSanitizer
    ENVIRONMENT "ASAN_OPTIONS=abort_on_error=1;UBSAN_OPTIONS=halt_on_error=1;BUILD=${PROJECT_BINARY_DIR};TOOLS=${GPUDEPS_TOOLS}")
endfunction()

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c)
add_executable(unit_tests ${unit_sources})
gpudeps_test(unit unit_tests)

# Each test_* function in scenarios/SUITE.sh becomes a Criterion test, and each suite a ctest entry.
file(GLOB suites CONFIGURE_DEPENDS scenarios/*.sh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${suites})
set(listing "")
foreach(file IN LISTS suites)
  get_filename_component(suite ${file} NAME_WE)
  file(STRINGS ${file} functions REGEX "^test_[a-z0-9_]+\\(\\)")
  list(TRANSFORM functions REPLACE "^test_([a-z0-9_]+).*" "SCENARIO(${suite}, \\1)\n")
  string(APPEND listing ${functions})
  gpudeps_test(${suite} scenario_tests --filter ${suite}/*)
  set_tests_properties(${suite} PROPERTIES FIXTURES_REQUIRED libraries)
endforeach()
file(CONFIGURE OUTPUT scenario_list.h CONTENT "${listing}")
add_executable(scenario_tests scenarios/scenarios.c)
target_include_directories(scenario_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

foreach(program unit_tests scenario_tests)
  target_link_libraries(${program} client server PkgConfig::criterion)
  target_compile_definitions(${program} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${program} PRIVATE -Wno-pedantic -Wno-conversion -Wno-shadow)
endforeach()

add_test(NAME libraries COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/helpers/make-libraries ${PROJECT_BINARY_DIR}/libraries ${GPUDEPS_TOOLS})
set_tests_properties(libraries PROPERTIES FIXTURES_SETUP libraries)
