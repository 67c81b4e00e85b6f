# Builds web/ with Vite, whose plugin web/embed.ts writes the app's files as a C table for `core`.
find_program(NODE NAMES node nodejs REQUIRED)
file(GLOB_RECURSE WEB_SOURCES CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/*)
set(WEB_OUTPUT ${PROJECT_BINARY_DIR}/web)

add_custom_command(
  OUTPUT ${WEB_OUTPUT}/web_assets.c
  COMMAND ${NODE} node_modules/vite/bin/vite.js build web --outDir ${WEB_OUTPUT} --emptyOutDir --logLevel warn
  DEPENDS ${WEB_SOURCES} package-lock.json tsconfig.json
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Building the web app"
  VERBATIM)
target_sources(core PRIVATE ${WEB_OUTPUT}/web_assets.c)
