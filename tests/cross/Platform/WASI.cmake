# CMake before 3.31 warns of a system that it has no file for.
