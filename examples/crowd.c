/* Animates a thousand characters in a row, the far ones less often, and prints where the last one's first joint is.
 * Usage: crowd PACK CLIP */
#include <sinew/sinew.h>
#include <stdio.h>
#include <stdlib.h>

enum { MEMBERS = 1000, NEAR = 100 };

static sn_crowd *gather(const sn_pack *pack, const sn_clip *clip, sn_error *error) {
    const sn_crowd_level levels[] = {{.update_every = 1}, {.update_every = 4}};
    sn_crowd_desc desc = {.skeleton = sn_pack_skeleton(pack),
                          .skin = sn_pack_model(pack)->skins,
                          .member_count = MEMBERS,
                          .rows_3x4 = true,
                          .levels = levels,
                          .level_count = 2};
    sn_crowd *crowd = sn_crowd_create(&desc, error);
    for (uint32_t i = 0; crowd && i < MEMBERS; i++) {
        sn_mat4 place = sn_mat4_from_transform((sn_transform){{(float)i, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}});
        sn_crowd_set_transform(crowd, i, &place);
        sn_crowd_set_level(crowd, i, i >= NEAR);
        sn_player_play(sn_crowd_player(crowd, i), clip, 0);
        sn_player_seek(sn_crowd_player(crowd, i), i * 0.37);
    }
    return crowd;
}

int main(int argc, char **argv) {
    sn_error error = {.message = "usage: crowd PACK CLIP"};
    sn_pack *pack = argc == 3 ? sn_pack_load(argv[1], NULL, &error) : NULL;
    const sn_clip *clip = pack ? sn_pack_find_clip(pack, argv[2], &error) : NULL;
    sn_crowd *crowd = clip ? gather(pack, clip, &error) : NULL;
    float *palettes = crowd ? calloc(MEMBERS, sn_crowd_palette_floats(crowd) * sizeof *palettes) : NULL;
    bool done = palettes != NULL;
    for (int frame = 0; done && frame < 10; frame++) sn_crowd_update(crowd, 1.0 / 60, palettes);
    if (done)
        printf("x = %.0f\n", palettes[(MEMBERS - 1) * sn_crowd_palette_floats(crowd) + 3]);
    else
        fprintf(stderr, "%s\n", error.message);
    free(palettes);
    sn_crowd_destroy(crowd);
    sn_pack_close(pack);
    return !done;
}
