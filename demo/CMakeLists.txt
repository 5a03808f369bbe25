file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(sinew-demo ${sources})
target_include_directories(sinew-demo PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(sinew-demo PRIVATE sinew-tools)

configure_file(tram.json tram.json COPYONLY)
add_custom_command(OUTPUT figure.glb tram.glb COMMAND sinew-demo figure.glb tram.glb DEPENDS sinew-demo)
add_custom_target(demo-models ALL DEPENDS figure.glb tram.glb)
