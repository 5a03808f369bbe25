# The command line sees only the public headers.
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/src/cli/(render|view)/[^/]*$") # gl.cmake adds these
add_executable(sinew-cli ${cli_sources})
set_target_properties(sinew-cli PROPERTIES OUTPUT_NAME sinew)
target_compile_definitions(sinew-cli PRIVATE _XOPEN_SOURCE=700)
target_link_libraries(sinew-cli PRIVATE sinew-tools PkgConfig::JANSSON)
