# shellcheck shell=bash disable=SC2154
# `./run fuzz`, `threads` and `coverage`. Sourced by ./run, whose $root and functions they use.

# Each target, the endings of its seeds, and the longest input.
declare -A fuzz_endings=([pack]=sinew [page]=page [gltf]="gltf glb" [fbx]=fbx [bvh]=bvh [recipe]=json [expression]=expression)
declare -A fuzz_lengths=([pack]=8192 [page]=4096 [gltf]=6144 [fbx]=12288 [bvh]=1024 [recipe]=5120 [expression]=1100)

# The tests leave the files that they generate in $SINEW_SEEDS.
gather_seeds() {
    local seeds=$root/build-fuzz/seeds
    [[ ! -d $seeds ]] || return 0
    build
    rm -rf "$seeds.part"
    mkdir "$seeds.part"
    SINEW_SEEDS=$seeds.part ctest --test-dir "$root/build" --output-on-failure \
        -R '^(replay|fbx|fbx_animation|bvh|cli_(gltf|export|recipe|retarget|timeline|bend))_test$'
    mv "$seeds.part" "$seeds"
}

# fuzz_for TARGET SECONDS
fuzz_for() {
    local folder=$root/build-fuzz ending
    mkdir -p "$folder/corpus/$1" "$folder/found"
    for ending in ${fuzz_endings[$1]}; do
        find "$folder/seeds" -name "*.$ending" -size "-${fuzz_lengths[$1]}c" -exec cp -t "$folder/corpus/$1" {} +
    done
    [[ ! -d $root/tests/data/fuzz/$1 ]] || cp "$root/tests/data/fuzz/$1"/* "$folder/corpus/$1"
    SINEW_FUZZ_TARGET=$1 "$folder/tests/sinew-fuzz" "$folder/corpus/$1" -max_total_time="$2" \
        -max_len="${fuzz_lengths[$1]}" -malloc_limit_mb=128 -rss_limit_mb=1500 -print_final_stats=1 \
        -artifact_prefix="$folder/found/$1-"
}

# fuzz [TARGET|all] [SECONDS]
fuzz() {
    local targets=("${1:-all}") target flags="-O1 -gline-tables-only"
    if [[ ${targets[0]} == all ]]; then
        targets=("${!fuzz_endings[@]}")
    elif [[ ! -v fuzz_endings[$1] ]]; then
        echo "No fuzz target is named '$1'. There are: ${!fuzz_endings[*]}" >&2
        exit 2
    fi
    need clang libclang-rt-dev llvm
    configure build-fuzz -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Sanitize \
        -DCMAKE_C_FLAGS_SANITIZE="$flags" -DCMAKE_CXX_FLAGS_SANITIZE="$flags" \
        -DSINEW_SANITIZE=address,undefined,float-cast-overflow,fuzzer-no-link \
        -DSINEW_SHARED=OFF -DSINEW_GL=OFF -DSINEW_ASSIMP=OFF -DSINEW_DRACO=OFF
    cmake --build "$root/build-fuzz" --parallel "$(cores)" --target sinew-fuzz
    gather_seeds
    for target in "${targets[@]}"; do fuzz_for "$target" "${2:-60}"; done
}

threads() {
    configure build-threads -DCMAKE_BUILD_TYPE=Sanitize -DCMAKE_C_FLAGS_SANITIZE=-g1 -DSINEW_SANITIZE=thread \
        -DSINEW_SHARED=OFF -DSINEW_GL=OFF -DSINEW_ASSIMP=OFF -DSINEW_DRACO=OFF
    cmake --build "$root/build-threads" --parallel "$(cores)" --target threads_test
    "$root/build-threads/tests/threads_test"
}

# The child process that runs assimp ends with _exit, which would lose its counts.
coverage() {
    [[ ! -d $root/build-coverage ]] || find "$root/build-coverage" -name '*.gcda' -delete
    run_tests build-coverage -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER=g++ -DCMAKE_BUILD_TYPE=Coverage \
        -DCMAKE_C_FLAGS_COVERAGE="--coverage -DSN_INSTRUMENTED -D_exit=exit" -DCMAKE_CXX_FLAGS_COVERAGE=--coverage \
        -DSINEW_SHARED=OFF -DSINEW_GL=OFF
    python3 "$root/tools/coverage.py" "$root/build-coverage"
}
