/* Plays a cut-scene, lets a graph take over from where it ends, and then goes back to a clip.
 * Usage: cut_scene PACK TIMELINE GRAPH CLIP */
#include <sinew/sinew.h>
#include <stdio.h>

static void print_place(const sn_character *hero, const char *when) {
    const float *root = sn_character_matrices(hero)[0].m;
    printf("%s: %.3f %.3f\n", when, root[12], root[14]);
}

static bool play(sn_character *hero, const char *timeline, sn_animator *animator, const char *clip, sn_error *error) {
    if (!sn_character_play(hero, timeline, 0, error)) return false;
    sn_player_set_loop(sn_character_player(hero), SN_LOOP_ONCE); /* whatever the pack says */
    while (!sn_player_finished(sn_character_player(hero))) sn_character_update(hero, 1.0 / 60);
    print_place(hero, "after the cut-scene");

    sn_character_fade_to_animator(hero, animator, 0.3);
    for (int frame = 0; frame < 60; frame++) {
        sn_character_move(hero, (sn_motion){.heading = 0.01F}); /* steers it to the left */
        sn_character_animate(hero, animator, 1.0 / 60);
    }
    print_place(hero, "after the graph");

    if (!sn_character_play(hero, clip, 0.3, error)) return false;
    for (int frame = 0; frame < 30; frame++) sn_character_update(hero, 1.0 / 60);
    print_place(hero, "after the clip");
    return true;
}

int main(int argc, char **argv) {
    sn_error error = {.message = "usage: cut_scene PACK TIMELINE GRAPH CLIP"};
    sn_pack *pack = argc == 5 ? sn_pack_load(argv[1], NULL, &error) : NULL;
    sn_character *hero = sn_character_create(pack, &error);
    sn_animator *animator = hero ? sn_animator_create(sn_pack_find_graph(pack, argv[3], &error), &error) : NULL;
    bool played = animator && play(hero, argv[2], animator, argv[4], &error);
    if (!played) fprintf(stderr, "%s\n", error.message);
    sn_animator_destroy(animator);
    sn_character_destroy(hero);
    sn_pack_close(pack);
    return !played;
}
