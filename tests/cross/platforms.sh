# shellcheck shell=bash
# `./run cross`, which supplies $root, need, build, run_tests and cores.
# A job is PLATFORM-COMPILER, with -two-files after it to build the runtime from sinew.c.

quick_jobs=(headers aarch64-gcc wasm-clang nehalem-gcc-two-files)
all_jobs=(
    headers bare aarch64-{gcc,clang} wasm-clang windows-{gcc-two-files,clang} nehalem-{gcc,clang}-two-files
)

# Sets what a job needs: packages, system, triple, flags, link_flags, emulator and simd.
describe_job() {
    packages=() system=Linux triple='' flags='' link_flags='' emulator='' simd=''
    [[ $1 == *-gcc* ]] || packages=(clang lld)
    case $1 in
    headers | bare) ;;
    native-gcc* | native-clang*) emulator='env' ;;
    nehalem-gcc* | nehalem-clang*)
        packages+=(qemu-user)
        triple=x86_64-linux-gnu emulator='qemu-x86_64;-cpu;Nehalem' simd=SSE2
        ;;
    aarch64-gcc* | aarch64-clang*)
        packages+=(qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross)
        triple=aarch64-linux-gnu link_flags=-static emulator=qemu-aarch64 simd=NEON
        ;;
    windows-gcc* | windows-clang*)
        packages+=(gcc-mingw-w64-x86-64-win32 wine wine64)
        system=Windows triple=x86_64-w64-mingw32 emulator=wine
        # Debian's clang does not find MinGW's libgcc.
        link_flags=-L$(dirname "$(x86_64-w64-mingw32-gcc -print-libgcc-file-name 2>/dev/null)")
        ;;
    wasm-clang*)
        packages+=(wasi-libc libclang-rt-dev-wasm32)
        command -v node >/dev/null || packages+=(nodejs)
        system=WASI triple=wasm32-wasi flags=-msimd128 simd=SIMD128
        # With the stack first, an overflow traps instead of overwriting data.
        link_flags=-Wl,--stack-first,-z,stack-size=262144
        emulator="node;--no-warnings;--experimental-wasi-unstable-preview1;$root/tests/cross/wasi.mjs"
        ;;
    *)
        echo "No job '$1'. Try all, quick, or some of: ${all_jobs[*]}" >&2
        exit 2
        ;;
    esac
}

check_headers() {
    local compiler warnings=(
        -Werror -Wall -Wextra -pedantic-errors -Wshadow -Wconversion -Wsign-conversion -Wcast-qual -Wcast-align -Wundef
        -Wdouble-promotion -Wvla -Wredundant-decls
    )
    local c='-xc -std=c11 -Wstrict-prototypes -Wmissing-prototypes' cxx='-xc++ -std=c++17 -Wold-style-cast -Wextra-semi'
    for compiler in {gcc,clang}" "{"$c","$cxx"}; do
        # shellcheck disable=SC2086
        $compiler -fsyntax-only "${warnings[@]}" "$root"/include/sinew/*.h "$root/build/two-files/sinew.h"
    done
}

# test_platform JOB [CTEST_ARGS...]
test_platform() {
    local folder=$root/build-cross/$1 compiler=clang two_files=OFF
    describe_job "$1"
    [[ $1 != *-gcc* ]] || compiler=${triple:+$triple-}gcc
    [[ $1 != *-two-files ]] || two_files=ON
    CFLAGS=$flags LDFLAGS=$link_flags cmake -S "$root" -B "$folder" -G Ninja --log-level=WARNING \
        -DCMAKE_SYSTEM_NAME="$system" -DCMAKE_C_COMPILER="$compiler" -DCMAKE_C_COMPILER_TARGET="$triple" \
        -DCMAKE_CROSSCOMPILING_EMULATOR="$emulator" -DCMAKE_MODULE_PATH="$root/tests/cross" \
        -DSINEW_{TOOLS,SHARED,INSTALL}=OFF -DSINEW_WERROR=ON -DSINEW_FROM_TWO_FILES=$two_files \
        -DSINEW_RECORDS="$root/build/tests/cross" -DSINEW_EXPECTED_SIMD="$simd"
    cmake --build "$folder" --parallel "$(cores)"
    if [[ $emulator == wine ]]; then
        # Otherwise the first test starts Wine's services, and CTest waits for them to end.
        export WINEPREFIX=$root/build-cross/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LC_ALL=C.UTF-8
        mkdir -p "$WINEPREFIX"
        wineserver --wait
        wineserver --persistent=10
        wine wineboot >/dev/null 2>&1
    fi
    ctest --test-dir "$folder" --parallel "$(cores)" --output-on-failure --no-tests=error "${@:2}"
}

cross() {
    local job jobs=("$@") wanted=() filter=()
    case ${1:-all} in
    all) jobs=("${all_jobs[@]}") ;;
    quick) jobs=("${quick_jobs[@]}") filter=(--exclude-regex property) ;; # those take long to emulate
    esac
    for job in "${jobs[@]}"; do
        describe_job "$job"
        wanted+=("${packages[@]}")
    done
    need "${wanted[@]}"
    build cross-records sinew-two-files
    for job in "${jobs[@]}"; do
        echo "== $job"
        case $job in
        headers) check_headers ;;
        bare) run_tests build-cross/bare -DSINEW_{DRACO,ASSIMP,GL,SHARED}=OFF ;;
        *) test_platform "$job" "${filter[@]}" ;;
        esac
    done
    echo "Passed: ${jobs[*]}"
}
