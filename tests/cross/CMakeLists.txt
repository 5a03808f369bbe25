# A build with the tools makes packs and records how they play. A build for another target checks itself against them.
set(SINEW_RECORDS ${CMAKE_CURRENT_BINARY_DIR} CACHE PATH "tests/cross in the build folder of the host")
set(SINEW_EXPECTED_SIMD "" CACHE STRING "The name of the instruction set that the runtime should choose")

foreach(program replay platform)
    add_executable(${program} ${program}.c)
    target_link_libraries(${program} PRIVATE sinew-test-support)
endforeach()

set(figure ${PROJECT_BINARY_DIR}/demo/figure.glb)
set(tram ${PROJECT_BINARY_DIR}/demo/tram.json)
set(graphs ${PROJECT_SOURCE_DIR}/tests/data/graphs/recipe.json)
set(timelines ${PROJECT_SOURCE_DIR}/tests/data/timelines/recipe.json)
set(take ${CMAKE_CURRENT_BINARY_DIR}/take.bvh)
set(packs figure tram graphs timelines take)

if(SINEW_TOOLS)
    find_package(Python3 REQUIRED COMPONENTS Interpreter)
    add_custom_command(OUTPUT take.bvh COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/make_files.py
        DEPENDS make_files.py)
    foreach(pack IN LISTS packs)
        add_custom_command(OUTPUT ${pack}.record
            COMMAND sinew-cli build ${${pack}} -o ${pack}.sinew > ${pack}.txt
            COMMAND replay ${pack}.sinew ${pack}.record --write
            DEPENDS sinew-cli replay sinew-demo ${${pack}})
    endforeach()
    list(TRANSFORM packs APPEND .record OUTPUT_VARIABLE records)
    add_custom_target(cross-records DEPENDS ${records})
    add_dependencies(cross-records demo-models)
elseif(NOT SINEW_RECORDS STREQUAL CMAKE_CURRENT_BINARY_DIR)
    add_test(NAME platform COMMAND platform ${SINEW_EXPECTED_SIMD} WORKING_DIRECTORY ${SINEW_RECORDS})
    foreach(pack IN LISTS packs)
        add_test(NAME replay_${pack} COMMAND replay ${pack}.sinew ${pack}.record WORKING_DIRECTORY ${SINEW_RECORDS})
    endforeach()
endif()
