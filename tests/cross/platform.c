/* What differs from one system to the next: the instruction set that is chosen, and how files are opened.
 * Usage: platform SIMD_NAME, in the folder that make_files.py filled. */
#include "clip/stream.h"
#include "support/support.h"

static void reads_past_four_gibibytes(void) {
    sn_reader reader;
    assert_true(sn_file_reader_open("huge.bin", &reader, NULL));
    assert_int_equal(reader.size, ((uint64_t)5 << 30) + 4);
    char mark[4];
    assert_int_equal(reader.read(reader.user, reader.size - 4, mark, 4, true), SN_READ_DONE);
    assert_memory_equal(mark, "mark", 4);
    assert_int_equal(reader.read(reader.user, reader.size - 3, mark, 4, true), SN_READ_FAILED);
    sn_file_reader_close(&reader);
}

static void opens_a_path_in_utf8(void) {
    sn_reader reader;
    assert_true(sn_file_reader_open("\xE9\xAA\xA8.bin", &reader, NULL));
    assert_int_equal(reader.size, 4);
    sn_file_reader_close(&reader);
}

int main(int argc, char **argv) {
    if (argc > 1) assert_string_equal(sn_simd_name(SN_SIMD_BEST), argv[1]);
    reads_past_four_gibibytes();
    opens_a_path_in_utf8();
    return 0;
}
