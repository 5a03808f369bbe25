find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)
find_package(meshoptimizer CONFIG REQUIRED)

add_library(sinew-tools)
add_library(sinew::tools ALIAS sinew-tools)
sinew_add_folders(sinew-tools bake formats)
target_compile_definitions(sinew-tools PRIVATE _XOPEN_SOURCE=700)
target_link_libraries(sinew-tools PUBLIC sinew PRIVATE PkgConfig::JANSSON PkgConfig::ZLIB PkgConfig::STB Threads::Threads
    meshoptimizer::meshoptimizer)
