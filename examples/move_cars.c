/* A simulator that moves two cars itself, and gets the gangway between them bent.
 * Usage: move_cars PACK DEGREES
 * The pack has root nodes CarRear and CarFront that meet at the origin along x, and a mesh Gangway that bends between
 * them. Prints the gangway's vertices with the cars DEGREES apart. */
#include <sinew/sinew.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Turns a car about the coupling. Starting from rest keeps whatever axes and scale the modeller gave it. */
static bool turn_car(sn_character *tram, const char *name, float radians, sn_error *error) {
    sn_pose *pose = sn_character_pose(tram);
    const sn_skeleton *skeleton = sn_character_skeleton(tram);
    int32_t car = sn_skeleton_find_node(skeleton, name, error);
    if (car == SN_NONE) return false;
    sn_transform turn = sn_transform_identity();
    turn.rotation = sn_quat_from_axis_angle((sn_vec3){0, 1, 0}, radians);
    sn_mat4 movement = sn_mat4_from_transform(turn);
    sn_mat4 placed = sn_mat4_multiply(&movement, &sn_skeleton_rest_matrices(skeleton)[car]);
    sn_pose_set_transform(pose, car, sn_transform_from_mat4(&placed));
    return true;
}

/* A renderer would hand the part's palette to its shader instead. */
static bool print_vertices(sn_character *tram, uint32_t part, uint32_t count, sn_error *error) {
    float(*positions)[3] = calloc(count, sizeof *positions);
    bool ready = positions && sn_character_deform(tram, part, &(sn_vertex_output){.positions = *positions}, error);
    for (uint32_t i = 0; ready && i < count; i++)
        printf("%.5f %.5f %.5f\n", positions[i][0], positions[i][1], positions[i][2]);
    free(positions);
    return ready;
}

static bool take_curve(sn_character *tram, float radians, sn_error *error) {
    if (!turn_car(tram, "CarRear", -radians / 2, error)) return false;
    if (!turn_car(tram, "CarFront", radians / 2, error)) return false;
    sn_character_refresh(tram);

    uint32_t count;
    const sn_part *parts = sn_character_parts(tram, &count);
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(parts[i].name, "Gangway") == 0 && !print_vertices(tram, i, parts[i].geometry->vertex_count, error))
            return false;
    return true;
}

int main(int argc, char **argv) {
    sn_error error = {.message = "usage: move_cars PACK DEGREES"};
    sn_pack *pack = argc == 3 ? sn_pack_load(argv[1], NULL, &error) : NULL;
    sn_character *tram = pack ? sn_character_create(pack, &error) : NULL;
    bool done = tram && take_curve(tram, strtof(argv[2], NULL) * 3.14159265F / 180, &error);
    if (!done) fprintf(stderr, "%s\n", error.message);
    sn_character_destroy(tram);
    sn_pack_close(pack);
    return !done;
}
