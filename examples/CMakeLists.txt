# Each C file here is a program.
file(GLOB examples CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS examples)
    get_filename_component(name ${source} NAME_WE)
    add_executable(example-${name} ${source})
    set_target_properties(example-${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(example-${name} PRIVATE sinew-tools)
endforeach()

# Those in gl/ open a window.
if(TARGET sinew-gl AND SDL_FOUND)
    foreach(name own_shader steer)
        add_executable(example-${name} gl/${name}.c gl/window.c)
        set_target_properties(example-${name} PROPERTIES OUTPUT_NAME ${name})
        target_link_libraries(example-${name} PRIVATE sinew-gl sinew-tools PkgConfig::SDL)
    endforeach()
endif()
