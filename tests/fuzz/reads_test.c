/* Packs that arrive damaged, cut short, or not at all. */
#include "seeds.h"

#include "pack/pack.h"
#include "support/support.h"

#include <stdlib.h>
#include <unistd.h>

enum { MINUTES = 3, RATE = 30, BUDGET = 8192 };

static void a_pack_with_any_byte_changed_or_missing_is_refused(void **state) {
    (void)state;
    sn_bytes pack = build_data(EVERYTHING, false);
    uint64_t seed = 1;
    for (size_t at = 0; at < pack.size; at++) {
        sn_error error;
        uint8_t *start = memcpy(fuzz_alloc(at, 1), pack.data, at);
        assert_null(sn_pack_open(start, at, NULL, &error));
        assert_contains(error.message, at ? "cut short" : "empty");
        free(start);

        uint8_t bit = (uint8_t)(1 << random_below(&seed, 8));
        pack.data[at] ^= bit;
        assert_null(sn_pack_open(pack.data, pack.size, NULL, &error));
        assert_true(error.status == SN_ERROR_INVALID || error.status == SN_ERROR_UNSUPPORTED);
        pack.data[at] ^= bit;
    }
    sn_bytes_free(&pack);
}

static void a_newer_pack_says_so(void **state) {
    (void)state;
    sn_bytes pack = build_data(EVERYTHING, true);
    pack.data[offsetof(sn_pack_header, version)]++;
    sn_error error;
    assert_null(sn_pack_open(pack.data, pack.size, NULL, &error));
    assert_int_equal(error.status, SN_ERROR_UNSUPPORTED);
    assert_contains(error.message, "from a newer Sinew");
    sn_bytes_free(&pack);
}

static double height_at(double seconds) { return sin(seconds); }

/* One clip that stays on disk within the budget, and one of several pages that does not. */
static int set_up(void **state) {
    static float values[MINUTES * 60 * RATE + 1][3];
    static sn_bytes pack;
    for (size_t key = 0; key < SN_COUNT_OF(values); key++) values[key][1] = (float)height_at((double)key / RATE);
    const sn_track tracks[] = {{.key_count = SN_COUNT_OF(values), .rate = RATE, .values = *values},
                               {.key_count = 40 * RATE, .rate = RATE, .values = *values}};
    sn_scene *scene = sn_scene_create(NULL, NULL);
    sn_scene_add_node(scene, NULL);
    for (size_t i = 0; i < SN_COUNT_OF(tracks); i++)
        *sn_scene_add_clip(scene, NULL) = (sn_clip_desc){.name = "bob", .tracks = &tracks[i], .track_count = 1};
    bool built = sn_build(scene, &(sn_build_desc){.precision = 1e-5}, &pack, NULL);
    sn_scene_destroy(scene);
    *state = &pack;
    return !built;
}

static int tear_down(void **state) {
    sn_bytes_free(*state);
    return 0;
}

/* Plays the long clip through, and gives how many samples failed. */
static int play_through(const sn_pack *pack) {
    sn_stream *stream = sn_stream_create(sn_pack_clips(pack)[0], &(sn_stream_desc){.budget = BUDGET}, NULL);
    sn_pose *pose = sn_pose_create(sn_pack_skeleton(pack), NULL);
    int failures = 0;
    int shown = 0;
    for (int seconds = 0; seconds <= MINUTES * 60; seconds += 5) {
        sn_error error;
        sn_stream_sample(stream, seconds, pose);
        if (sn_stream_state(stream, &error) == SN_READ_DONE) {
            shown = seconds;
        } else {
            assert_int_equal(error.status, SN_ERROR_IO);
            assert_contains(error.message, "clip 'bob'");
            failures++;
        }
        assert_near(sn_pose_position(pose, 0).y, height_at(shown), 1e-4);
    }
    sn_pose_destroy(pose);
    sn_stream_destroy(stream);
    return failures;
}

typedef struct dying_disk {
    const sn_bytes *bytes;
    int reads_left;
} dying_disk;

static sn_read_state read_dying(void *user, uint64_t offset, void *buffer, size_t size, bool wait) {
    (void)wait;
    dying_disk *disk = user;
    bool dead = disk->reads_left-- <= 0;
    memcpy(buffer, disk->bytes->data + offset, dead ? size / 2 : size);
    return dead ? SN_READ_FAILED : SN_READ_DONE;
}

static void the_disk_may_die_at_any_read(void **state) {
    int reads = 0;
    for (bool survived = false; !survived; reads++) {
        dying_disk disk = {*state, reads};
        sn_error error;
        sn_pack *pack = sn_pack_stream(&(sn_reader){read_dying, &disk, disk.bytes->size}, BUDGET, NULL, &error);
        if (!pack) assert_int_equal(error.status, SN_ERROR_IO);
        survived = pack && play_through(pack) == 0;
        sn_pack_close(pack);
    }
    assert_true(reads > 10);
}

static void a_file_may_shrink_while_it_streams(void **state) {
    const sn_bytes *bytes = *state;
    char path[] = "reads-test-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(write(file, bytes->data, bytes->size), bytes->size);
    sn_pack *pack = sn_pack_stream_file(path, BUDGET, NULL, NULL);
    assert_int_equal(play_through(pack), 0);
    assert_int_equal(ftruncate(file, (off_t)bytes->size / 2), 0);
    assert_true(play_through(pack) > 0);

    sn_error error;
    unlink(path);
    assert_null(sn_stream_create(sn_pack_clips(pack)[0], NULL, &error));
    assert_contains(error.message, path);
    sn_pack_close(pack);
    close(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pack_with_any_byte_changed_or_missing_is_refused),
        cmocka_unit_test(a_newer_pack_says_so),
        cmocka_unit_test(the_disk_may_die_at_any_read),
        cmocka_unit_test(a_file_may_shrink_while_it_streams),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
