/* Plays one second of a clip from a pack, and prints the path of the first node.
 * Usage: play PACK CLIP */
#include <sinew/sinew.h>
#include <stdio.h>

int main(int argc, char **argv) {
    sn_error error = {.message = "usage: play PACK CLIP"};
    sn_pack *pack = argc == 3 ? sn_pack_load(argv[1], NULL, &error) : NULL;
    sn_character *hero = sn_character_create(pack, &error);
    bool playing = sn_character_play(hero, argv[2], 0, &error);
    for (int frame = 0; playing && frame < 60; frame++) {
        sn_character_update(hero, 1.0 / 60); /* sn_character_parts now has each mesh's palette */
        const float *root = sn_character_matrices(hero)[0].m;
        printf("%.4f %.4f %.4f\n", root[12], root[13], root[14]);
    }
    if (!playing) fprintf(stderr, "%s\n", error.message);
    sn_character_destroy(hero);
    sn_pack_close(pack);
    return !playing;
}
