# Builds each SQL, YAML, JSON and web file under src/ into the target `core` as a string. src/demo/bank.sql becomes
# `demo_bank_sql`, which "embedded.h" declares.
file(GLOB_RECURSE EMBEDDED_FILES CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src
  src/*.sql src/*.yaml src/*.json src/*.html src/*.css src/*.js src/*.svg)

set(declarations "#pragma once\n")
set(definitions "#include \"embedded.h\"\n")
foreach(file ${EMBEDDED_FILES})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/${file})
  string(MAKE_C_IDENTIFIER ${file} symbol)
  file(READ src/${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND declarations "extern const char ${symbol}[];\n")
  string(APPEND definitions "const char ${symbol}[] = \"${bytes}\";\n")
endforeach()

file(CONFIGURE OUTPUT embedded/embedded.h CONTENT "${declarations}")
file(CONFIGURE OUTPUT embedded/embedded.c CONTENT "${definitions}")
target_sources(core PRIVATE ${PROJECT_BINARY_DIR}/embedded/embedded.c)
target_include_directories(core PRIVATE ${PROJECT_BINARY_DIR}/embedded)
