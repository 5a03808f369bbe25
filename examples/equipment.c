/* Changes what a character wears, then plays another pack's first clip on it. Prints where each part ends up.
 * Usage: equipment HERO WARDROBE OLD_MESH NEW_MESH WEAPON NODE, where HERO, WARDROBE and WEAPON are packs. */
#include <sinew/sinew.h>
#include <stdio.h>

static bool equip(sn_character *hero, const char *old_mesh, const sn_pack *wardrobe, const char *new_mesh,
                  const sn_pack *weapon, const char *hand, sn_error *error) {
    return sn_character_remove(hero, old_mesh, error) &&
           sn_character_attach(hero, wardrobe, &(sn_attach_desc){.meshes = &new_mesh, .mesh_count = 1}, error) &&
           sn_character_attach(hero, weapon, &(sn_attach_desc){.node = hand}, error);
}

static void report(void *user, const char *node, const char *morph) {
    fprintf(user, "the hero has no %s\n", morph ? morph : node);
}

/* Rotations alone suit a model of any height. */
static sn_clip *borrow(const sn_clip *clip, const sn_skeleton *skeleton, sn_error *error) {
    sn_bind_desc desc = {.channels = SN_ROTATIONS, .unmatched = report, .user = stderr};
    return sn_clip_bind(clip, skeleton, &desc, error);
}

static void print_parts(const sn_character *hero) {
    uint32_t count;
    const sn_part *parts = sn_character_parts(hero, &count);
    for (uint32_t i = 0; i < count; i++) {
        const float *first_joint = parts[i].palette[0].m;
        printf("%s %.3f %.3f %.3f\n", parts[i].name, first_joint[12], first_joint[13], first_joint[14]);
    }
}

int main(int argc, char **argv) {
    sn_error error = {.message = "usage: equipment HERO WARDROBE OLD_MESH NEW_MESH WEAPON NODE"};
    sn_pack *pack = argc == 7 ? sn_pack_load(argv[1], NULL, &error) : NULL;
    sn_pack *wardrobe = pack ? sn_pack_load(argv[2], NULL, &error) : NULL;
    sn_pack *weapon = wardrobe ? sn_pack_load(argv[5], NULL, &error) : NULL;
    sn_character *hero = weapon ? sn_character_create(pack, &error) : NULL;
    bool equipped = hero && equip(hero, argv[3], wardrobe, argv[4], weapon, argv[6], &error);
    const sn_clip *theirs = equipped ? sn_pack_find_clip(wardrobe, "#0", &error) : NULL;
    sn_clip *clip = theirs ? borrow(theirs, sn_pack_skeleton(pack), &error) : NULL;
    bool ok = clip && sn_player_play(sn_character_player(hero), clip, 0);
    if (ok) {
        sn_character_update(hero, sn_clip_duration(clip));
        print_parts(hero);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    sn_character_destroy(hero);
    sn_clip_destroy(clip);
    sn_pack_close(weapon);
    sn_pack_close(wardrobe);
    sn_pack_close(pack);
    return !ok;
}
