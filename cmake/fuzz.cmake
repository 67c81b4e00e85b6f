# Each tests/fuzz/fuzz_NAME.c is a libFuzzer program, built by the target `fuzzers`. They need clang.
if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang" OR NOT DAYBOOK_SANITIZE)
  # This only tells clang-tidy how to read them.
  file(GLOB FUZZ_FILES CONFIGURE_DEPENDS tests/fuzz/*.c)
  add_library(fuzz_files OBJECT EXCLUDE_FROM_ALL ${FUZZ_FILES})
  target_link_libraries(fuzz_files PRIVATE core)
  return()
endif()

set(FUZZED_SOURCES ${SOURCES})
list(FILTER FUZZED_SOURCES INCLUDE REGEX "src/(base|model|query|cube/store|cube/kernels)/")
list(FILTER FUZZED_SOURCES EXCLUDE REGEX "/((duck|output|model_schema)[^/]*|store|layer|narrowed)\\.c$")
add_library(fuzzed STATIC EXCLUDE_FROM_ALL ${FUZZED_SOURCES} tests/fuzz/fuzz.c)
target_include_directories(fuzzed PUBLIC src)
# A variable that exists only to be cleaned up looks unused to clang.
target_compile_options(fuzzed PUBLIC -fsanitize=fuzzer-no-link -Wno-unused-variable)
target_link_libraries(fuzzed PUBLIC PkgConfig::LIBS m)

add_custom_target(fuzzers)
file(GLOB FUZZ_SOURCES CONFIGURE_DEPENDS tests/fuzz/fuzz_*.c)
foreach(source ${FUZZ_SOURCES})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE fuzzed -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
