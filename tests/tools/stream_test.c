/* Streams a long clip through a reader that can be slow, damaged or broken. */
#include "motion.h"

enum { BUDGET = 48 * 1024, SECONDS = 200, RATE = 30, MOST_READS = 16 };

/* A pack in memory. A read that need not wait is late until `now` has moved on by `delay`. */
typedef struct disk {
    sn_bytes bytes;
    int now, delay;
    bool broken;
    size_t reads;
    struct {
        void *buffer;
        int due;
    } pending[MOST_READS];
} disk;

static sn_read_state read_disk(void *user, uint64_t offset, void *buffer, size_t size, bool wait) {
    disk *d = user;
    assert_true(offset + size <= d->bytes.size);
    size_t slot = 0;
    while (slot < MOST_READS && d->pending[slot].buffer != buffer) slot++;
    if (slot == MOST_READS) {
        for (slot = 0; d->pending[slot].buffer; slot++) assert_true(slot + 1 < MOST_READS);
        d->pending[slot].buffer = memset(buffer, 0xFF, size);
        d->pending[slot].due = d->now + d->delay;
        d->reads++;
    }
    if (!wait && d->now < d->pending[slot].due) return SN_READ_LATE;
    d->pending[slot].buffer = NULL;
    memcpy(buffer, d->bytes.data + offset, size);
    return d->broken ? SN_READ_FAILED : SN_READ_DONE;
}

typedef struct fixture {
    disk disk;
    sn_reader reader;
    sn_pack *resident, *streamed;
    const sn_clip *clip;
    sn_pose *wanted, *pose;
} fixture;

static sn_bytes build_take(uint32_t threads) {
    motion m = {chain_skeleton(5, 0.3F), 1, SECONDS * RATE + 1, .rate = RATE, .clip.name = "take"};
    motion_dance(&m, 0.7F);
    sn_scene *scene = sn_scene_create(NULL, NULL);
    for (size_t i = 0; i < 5; i++) *sn_scene_add_node(scene, NULL) = sn_skeleton_nodes(m.skeleton)[i];
    *sn_scene_add_clip(scene, NULL) = m.clip;
    sn_bytes bytes;
    assert_true(sn_build(scene, &(sn_build_desc){.threads = threads}, &bytes, NULL));
    sn_scene_destroy(scene);
    sn_arena_free(&m.arena);
    sn_skeleton_destroy((sn_skeleton *)m.skeleton);
    return bytes;
}

static int set_up(void **state) {
    fixture *f = *state = sn_alloc(NULL, 1, sizeof *f, NULL);
    f->disk.bytes = build_take(3);
    f->reader = (sn_reader){read_disk, &f->disk, f->disk.bytes.size};
    f->resident = sn_pack_open(f->disk.bytes.data, f->disk.bytes.size, NULL, NULL);
    f->streamed = sn_pack_stream(&f->reader, BUDGET, NULL, NULL);
    f->clip = sn_pack_clips(f->streamed)[0];
    f->wanted = sn_pose_create(sn_pack_skeleton(f->resident), NULL);
    f->pose = sn_pose_create(sn_pack_skeleton(f->streamed), NULL);
    return f->disk.bytes.size < 2 * (size_t)BUDGET;
}

static int tear_down(void **state) {
    fixture *f = *state;
    sn_pose_destroy(f->wanted);
    sn_pose_destroy(f->pose);
    sn_pack_close(f->resident);
    sn_pack_close(f->streamed);
    sn_bytes_free(&f->disk.bytes);
    sn_free(f);
    return 0;
}

static void assert_shows(const fixture *f, double seconds) {
    sn_clip_sample(sn_pack_clips(f->resident)[0], seconds, f->wanted);
    assert_same_pose(f->pose, f->wanted);
}

static void close_stream(fixture *f, sn_stream *stream) {
    sn_stream_destroy(stream);
    for (size_t slot = 0; slot < MOST_READS; slot++) assert_null(f->disk.pending[slot].buffer);
    f->disk.delay = 0;
}

static void the_bytes_do_not_depend_on_the_threads(void **state) {
    const fixture *f = *state;
    sn_bytes alone = build_take(1);
    assert_int_equal(alone.size, f->disk.bytes.size);
    assert_memory_equal(alone.data, f->disk.bytes.data, alone.size);
    sn_bytes_free(&alone);
}

static void seeks_give_the_resident_pose(void **state) {
    fixture *f = *state;
    f->disk.delay = 1;
    sn_stream *stream = sn_stream_create(f->clip, &(sn_stream_desc){.budget = BUDGET}, NULL);
    assert_true(sn_stream_size(stream) <= BUDGET);
    assert_int_equal(sn_clip_size(f->clip), sn_clip_size(sn_pack_clips(f->resident)[0]));
    uint64_t seed = 2;
    for (size_t i = 0; i < 600; i++) {
        double seconds = i == 9 ? NAN : random_between(&seed, -5, SECONDS + 5);
        if (i % 3 == 0) assert_int_equal(sn_stream_sample(stream, seconds, f->pose), SN_READ_DONE);
        if (i % 3) sn_clip_sample(i % 3 == 1 ? f->clip : sn_stream_clip(stream), seconds, f->pose);
        assert_shows(f, seconds);
    }
    assert_true(sn_pack_reads_succeeded(f->streamed, NULL));
    close_stream(f, stream);
}

static void reading_ahead_hides_a_slow_disk_in_both_directions(void **state) {
    fixture *f = *state;
    for (int direction = -1; direction <= 1; direction += 2) {
        f->disk.delay = 20;
        f->disk.reads = 0;
        sn_stream *stream = sn_stream_create(f->clip, &(sn_stream_desc){.budget = BUDGET, .non_blocking = true}, NULL);
        double start = direction > 0 ? 0 : SECONDS;
        while (sn_stream_prefetch(stream, start) == SN_READ_LATE) f->disk.now++;
        /* Once round the loop, and a little more. */
        for (int frame = 0; frame < 11 * SECONDS; frame++, f->disk.now++) {
            double seconds = frame ? sn_loop_time(SN_LOOP_REPEAT, SECONDS, start + direction * frame / 10.0) : start;
            assert_int_equal(sn_stream_sample(stream, seconds, f->pose), SN_READ_DONE);
            assert_shows(f, seconds);
        }
        assert_in_range(f->disk.reads, SECONDS * RATE / 512, SECONDS * RATE / 512 + 6);
        close_stream(f, stream);
    }
}

static void a_late_page_holds_the_last_pose(void **state) {
    fixture *f = *state;
    f->disk.delay = 1;
    sn_stream *stream = sn_stream_create(f->clip, &(sn_stream_desc){.budget = BUDGET, .non_blocking = true}, NULL);
    sn_pose_reset(f->pose);
    sn_pose_reset(f->wanted);
    assert_int_equal(sn_stream_sample(stream, 3, f->pose), SN_READ_LATE);
    assert_same_pose(f->pose, f->wanted);
    f->disk.now++;
    assert_int_equal(sn_stream_sample(stream, 3, f->pose), SN_READ_DONE);
    for (int seconds = 40; seconds < SECONDS; seconds += 10) {
        sn_pose_reset(f->pose);
        sn_clip_sample(sn_stream_clip(stream), seconds, f->pose);
        assert_int_equal(sn_stream_state(stream, NULL), SN_READ_LATE);
        assert_shows(f, 3);
    }
    for (int frame = 0; sn_stream_sample(stream, 190, f->pose) == SN_READ_LATE; frame++, f->disk.now++)
        assert_true(frame < 2);
    assert_shows(f, 190);
    close_stream(f, stream);
}

static void a_bad_page_is_reported_and_never_shown(void **state) {
    fixture *f = *state;
    sn_error error;
    sn_stream *stream = sn_stream_create(f->clip, &(sn_stream_desc){.budget = BUDGET}, NULL);
    sn_pack *pack = sn_pack_stream(&f->reader, BUDGET, NULL, NULL);
    assert_int_equal(sn_stream_sample(stream, 50, f->pose), SN_READ_DONE);
    uint8_t *victim = f->disk.bytes.data + f->disk.bytes.size - 100;
    *victim ^= 4;
    assert_null(sn_pack_open(f->disk.bytes.data, f->disk.bytes.size, NULL, &error));
    assert_contains(error.message, "checksum");
    assert_int_equal(sn_stream_sample(stream, SECONDS, f->pose), SN_READ_FAILED);
    assert_int_equal(sn_stream_state(stream, &error), SN_READ_FAILED);
    assert_contains(error.message, "clip 'take'");
    assert_shows(f, 50);

    sn_pose *pose = sn_pose_create(sn_pack_skeleton(pack), NULL);
    sn_clip_sample(sn_pack_clips(pack)[0], SECONDS, pose);
    assert_false(sn_pack_reads_succeeded(pack, &error));
    assert_contains(error.message, "checksum");
    sn_pose_destroy(pose);
    sn_pack_close(pack);
    *victim ^= 4;

    f->disk.broken = true;
    assert_int_equal(sn_stream_sample(stream, SECONDS, f->pose), SN_READ_FAILED);
    sn_stream_state(stream, &error);
    assert_int_equal(error.status, SN_ERROR_IO);
    f->disk.broken = false;
    assert_int_equal(sn_stream_sample(stream, SECONDS, f->pose), SN_READ_DONE);
    assert_shows(f, SECONDS);
    close_stream(f, stream);
}

static void a_budget_has_to_hold_two_pages(void **state) {
    const fixture *f = *state;
    sn_error error;
    assert_null(sn_stream_create(f->clip, &(sn_stream_desc){.budget = 1}, &error));
    assert_int_equal(error.status, SN_ERROR_LIMIT);
    assert_null(sn_pack_stream(&f->reader, 1, NULL, &error));
    assert_contains(error.message, "two pages take");
}

static bool stream_with(const sn_allocator *allocator, void *user, sn_error *error) {
    const fixture *f = user;
    sn_pack *pack = sn_pack_stream(&f->reader, BUDGET, &(sn_pack_desc){.allocator = *allocator}, error);
    sn_stream *stream = pack ? sn_stream_create(sn_pack_clips(pack)[0], NULL, error) : NULL;
    sn_stream_destroy(stream);
    sn_pack_close(pack);
    return stream != NULL;
}

static void survives_every_failed_allocation(void **state) { fail_every_allocation(stream_with, *state); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bytes_do_not_depend_on_the_threads),
        cmocka_unit_test(seeks_give_the_resident_pose),
        cmocka_unit_test(reading_ahead_hides_a_slow_disk_in_both_directions),
        cmocka_unit_test(a_late_page_holds_the_last_pose),
        cmocka_unit_test(a_bad_page_is_reported_and_never_shown),
        cmocka_unit_test(a_budget_has_to_hold_two_pages),
        cmocka_unit_test(survives_every_failed_allocation),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
