#include "clip/clip_names.h"
#include "support/support.h"

#include <stdio.h>

static void a_table_keeps_the_first_value_of_each_name_as_it_grows(void **state) {
    (void)state;
    static char names[3000][8];
    sn_arena arena = {0};
    sn_table table = {0};
    assert_int_equal(sn_table_find_name(&table, "0"), SN_NONE);
    for (int32_t i = 0; i < 3000; i++) {
        snprintf(names[i], sizeof names[i], "%d", (int)i % 2000);
        assert_true(sn_table_add_name(&table, &arena, names[i], i, NULL));
    }
    for (int32_t i = 0; i < 3000; i++) assert_int_equal(sn_table_find_name(&table, names[i]), i % 2000);
    assert_int_equal(sn_table_find_name(&table, "2000"), SN_NONE);
    assert_int_equal(sn_table_find_name(&table, ""), SN_NONE);
    assert_true(sn_table_add_name(&table, &arena, NULL, 7, NULL));
    assert_int_equal(sn_table_find_name(&table, ""), 7);
    sn_arena_free(&arena);
}

static void the_index_finds_what_a_search_finds(void **state) {
    (void)state;
    static const char *const given[] = {"a|walk", "b|walk", "a|run", "a|b|jump", "idle",
                                        "a|idle", "idle",   "#0",    "",         "c|walk"};
    static const struct {
        const char *name;
        int32_t index;
    } asked[] = {{"walk", SN_NONE},   {"b|walk", 1}, {"run", 2}, {"jump", 3},
                 {"b|jump", SN_NONE}, {"idle", 4},   {"#0", 7},  {"#1", 1},
                 {"#10", SN_NONE},    {"", 8},       {NULL, 8}};
    uint64_t seed = 1;
    sn_skeleton *skeleton = random_skeleton(&seed, 1, 0, SN_SIMD_BEST);
    sn_arena arena = {0};
    sn_clip_names names = {0};
    const sn_clip *clips[SN_COUNT_OF(given)];
    for (size_t i = 0; i < SN_COUNT_OF(given); i++) {
        clips[i] = sn_clip_create(skeleton, &(sn_clip_desc){.name = given[i]}, NULL);
        assert_true(sn_clip_names_add(&names, &arena, given[i], NULL));
    }
    for (size_t i = 0; i < SN_COUNT_OF(asked); i++) {
        assert_int_equal(sn_clip_names_find(&names, asked[i].name), asked[i].index);
        const sn_clip *searched = sn_clips_find(clips, SN_COUNT_OF(clips), asked[i].name, NULL);
        assert_true(searched == (asked[i].index == SN_NONE ? NULL : clips[asked[i].index]));
    }
    for (size_t i = 0; i < SN_COUNT_OF(clips); i++) sn_clip_destroy((sn_clip *)clips[i]);
    sn_arena_free(&arena);
    sn_skeleton_destroy(skeleton);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_table_keeps_the_first_value_of_each_name_as_it_grows),
                                       cmocka_unit_test(the_index_finds_what_a_search_finds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
