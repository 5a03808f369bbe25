set(runtime_folders base rig clip deform play pack character)

# sinew.c and sinew.h. A project that only links the runtime needs no Python.
if(PROJECT_IS_TOP_LEVEL OR SINEW_FROM_TWO_FILES)
    find_package(Python3 3.9 COMPONENTS Interpreter)
endif()
if(TARGET Python3::Interpreter)
    list(TRANSFORM runtime_folders REPLACE "(.+)" "src/\\1/*" OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE inputs include/* ${patterns})
    set(two_files ${PROJECT_BINARY_DIR}/two-files/sinew.c ${PROJECT_BINARY_DIR}/two-files/sinew.h)
    add_custom_command(OUTPUT ${two_files}
        COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/tools/amalgamate.py two-files ${runtime_folders}
        DEPENDS tools/amalgamate.py ${inputs} VERBATIM)
    add_custom_target(sinew-two-files ALL DEPENDS ${two_files})
else()
    set(two_files "")
endif()

sinew_add_library(sinew sinew)
if(SINEW_FROM_TWO_FILES)
    target_sources(sinew PRIVATE ${two_files})
    add_dependencies(sinew sinew-two-files)
    set_target_properties(sinew PROPERTIES C_EXTENSIONS ON) # as compilers are by default
else()
    sinew_add_folders(sinew ${runtime_folders})
endif()
target_include_directories(sinew PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
if(UNIX)
    target_link_libraries(sinew PUBLIC m)
endif()
