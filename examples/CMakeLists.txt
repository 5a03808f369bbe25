# Each C file here is a program.
file(GLOB examples CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS examples)
    get_filename_component(name ${source} NAME_WE)
    add_executable(example-${name} ${source})
    set_target_properties(example-${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(example-${name} PRIVATE sinew-tools)
endforeach()
