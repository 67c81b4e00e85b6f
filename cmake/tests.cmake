# Each tests/unit/test_NAME.c is a cmocka program, built by the target `tests`.
# The other C files in that folder are shared among them.
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  return()
endif()

enable_testing()
add_custom_target(tests)
file(GLOB TEST_SOURCES CONFIGURE_DEPENDS tests/unit/test_*.c)
file(GLOB_RECURSE SUPPORT_SOURCES CONFIGURE_DEPENDS tests/unit/*.c)
list(FILTER SUPPORT_SOURCES EXCLUDE REGEX "/test_[^/]*$")

add_library(test_support STATIC EXCLUDE_FROM_ALL ${SUPPORT_SOURCES})
target_include_directories(test_support PUBLIC tests/unit)
target_link_libraries(test_support PUBLIC core PkgConfig::CMOCKA)

foreach(source ${TEST_SOURCES})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(tests ${name})
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

# It needs a cluster, so `./dev trino` builds and runs it.
add_executable(trino_property EXCLUDE_FROM_ALL tests/trino/property.c)
target_link_libraries(trino_property PRIVATE test_support)
