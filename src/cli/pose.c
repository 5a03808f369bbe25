#include "commands.h"
#include "playback.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct printing {
    cli_playback playback;
    const sn_model *model;
    const sn_part *parts;
    uint32_t part_count;
    float *positions; /* room for the largest part; NULL without --vertices */
} printing;

static void print_json_text(const char *text) {
    json_t *string = cli_json_text(text);
    json_dumpf(string, stdout, JSON_ENCODE_ANY);
    json_decref(string);
}

/* Nine digits give every float back. */
static void print_json_floats(const float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        putchar(i ? ',' : '[');
        if (isfinite(values[i]))
            printf("%.9g", values[i]);
        else
            fputs("null", stdout);
    }
    fputs(count ? "]" : "[]", stdout);
}

static void print_json_identity(const char *key, const char *name, int32_t source_index) {
    printf("{\"%s\":", key);
    print_json_text(name);
    if (source_index == SN_NONE)
        fputs(",\"index\":null", stdout);
    else
        printf(",\"index\":%d", (int)source_index);
}

/* Deforms a part, and gives the box around it: min, then max. */
static void deform_part(const printing *print, uint32_t index, float box[6]) {
    const sn_part *part = &print->parts[index];
    float *positions = print->positions;
    sn_character_deform(print->playback.character, index, &(sn_vertex_output){.positions = positions}, NULL);
    for (size_t axis = 0; axis < 3; axis++) box[axis] = box[3 + axis] = positions[axis];
    for (size_t i = 0; i < (size_t)part->geometry->vertex_count * 3; i++) {
        box[i % 3] = fminf(box[i % 3], positions[i]);
        box[3 + i % 3] = fmaxf(box[3 + i % 3], positions[i]);
    }
}

/* Vertices are printed in the source's order, whatever the pack's. */
static const float *source_position(const printing *print, const sn_geometry *geometry, size_t vertex) {
    return print->positions + 3 * (geometry->source_to_vertex ? geometry->source_to_vertex[vertex] : vertex);
}

static void print_json_mesh(const printing *print, uint32_t index) {
    const sn_part *part = &print->parts[index];
    float box[6];
    deform_part(print, index, box);
    print_json_identity("node", part->name, part->model->nodes[part->mesh->node].source_index);
    printf(",\"primitive\":%u,\"min\":", (unsigned)part->mesh->primitive);
    print_json_floats(box, 3);
    fputs(",\"max\":", stdout);
    print_json_floats(box + 3, 3);
    fputs(",\"positions\":[", stdout);
    for (size_t vertex = 0; vertex < part->geometry->vertex_count; vertex++) {
        if (vertex) putchar(',');
        print_json_floats(source_position(print, part->geometry, vertex), 3);
    }
    fputs("]}", stdout);
}

static void print_json_sample(const printing *print, double time) {
    sn_character *character = print->playback.character;
    printf("{\"time\":%.15g,", time);
    if (print->playback.script) cli_script_print_json(print->playback.script);
    fputs("\"nodes\":[", stdout);
    for (uint32_t i = 0; i < print->model->node_count; i++) {
        fputs(i ? ",\n" : "\n", stdout);
        print_json_identity("name", print->model->nodes[i].name, print->model->nodes[i].source_index);
        fputs(",\"world\":", stdout);
        print_json_floats(sn_character_matrices(character)[i].m, 16);
        putchar('}');
    }
    fputs("],\n\"morphs\":", stdout);
    print_json_floats(sn_pose_morphs(sn_character_pose(character)), print->model->morph_count);
    fputs(",\n\"meshes\":[", stdout);
    for (uint32_t i = 0; print->positions && i < print->part_count; i++) {
        fputs(i ? ",\n" : "\n", stdout);
        print_json_mesh(print, i);
    }
    fputs("]}", stdout);
}

static void print_text_sample(const printing *print, double time) {
    const double degrees = 180 / M_PI;
    sn_character *character = print->playback.character;
    if (print->playback.script) cli_script_print_text(print->playback.script);
    printf("At %g s, in world space\n  %-28s %32s %26s %23s\n", time, "node", "position", "degrees (YXZ)", "scale");
    for (uint32_t i = 0; i < print->model->node_count; i++) {
        sn_transform t = sn_transform_from_mat4(&sn_character_matrices(character)[i]);
        sn_vec3 angles = sn_quat_to_euler(t.rotation, SN_EULER_YXZ);
        printf("  %-28s %10.4f %10.4f %10.4f %8.2f %8.2f %8.2f %7.3g %7.3g %7.3g\n", print->model->nodes[i].name,
               t.position.x, t.position.y, t.position.z, angles.x * degrees, angles.y * degrees, angles.z * degrees,
               t.scale.x, t.scale.y, t.scale.z);
    }
    for (uint32_t i = 0; i < print->model->morph_count; i++)
        printf("  morph %-22s %10.4f\n", print->model->morphs[i].name,
               sn_pose_morph(sn_character_pose(character), (int32_t)i));
    for (uint32_t i = 0; print->positions && i < print->part_count; i++) {
        float box[6];
        deform_part(print, i, box);
        printf("  mesh %s, primitive %u, from (%g, %g, %g) to (%g, %g, %g)\n", print->parts[i].name,
               (unsigned)print->parts[i].mesh->primitive, box[0], box[1], box[2], box[3], box[4], box[5]);
        for (uint32_t vertex = 0; vertex < print->parts[i].geometry->vertex_count; vertex++) {
            const float *p = source_position(print, print->parts[i].geometry, vertex);
            printf("    %-26u %10.4f %10.4f %10.4f\n", (unsigned)vertex, p[0], p[1], p[2]);
        }
    }
}

/* Deforming each part once here means that it cannot fail in the middle of the output. */
static int prepare_parts(printing *print) {
    size_t most = 1;
    for (uint32_t i = 0; i < print->part_count; i++) {
        sn_error error;
        if (!sn_character_deform(print->playback.character, i, &(sn_vertex_output){0}, &error)) return cli_fail(&error);
        if (print->parts[i].geometry->vertex_count > most) most = print->parts[i].geometry->vertex_count;
    }
    print->positions = calloc(most, 3 * sizeof(float));
    return print->positions ? CLI_DONE : cli_out_of_memory();
}

static int print_samples(const cli_args *args, printing *print, const double *times, size_t count) {
    print->model = sn_pack_model(print->playback.pack);
    print->parts = sn_character_parts(print->playback.character, &print->part_count);
    int status = cli_has(args, "--vertices") ? prepare_parts(print) : CLI_DONE;
    bool json = cli_has(args, "--json");
    for (size_t i = 0; i < count && status == CLI_DONE; i++) {
        status = cli_playback_seek(&print->playback, times[i]);
        if (status != CLI_DONE) break;
        if (json) fputs(i ? ",\n" : "{\"samples\":[\n", stdout);
        (json ? print_json_sample : print_text_sample)(print, times[i]);
    }
    if (json && status == CLI_DONE) puts("]}");
    return status;
}

static int run(const cli_args *args) {
    printing print = {0};
    double *times = NULL;
    size_t count = 0;
    int status = cli_playback_open(args, false, &print.playback);
    if (status == CLI_DONE) status = cli_playback_times(args, &print.playback, &times, &count);
    if (status == CLI_DONE) status = print_samples(args, &print, count ? times : &(double){0}, count ? count : 1);
    free(print.positions);
    free(times);
    cli_playback_close(&print.playback);
    return status;
}

static const cli_option options[] = {
    {"--vertices", NULL, "Also prints the deformed meshes."},
    {"--trace", NULL, "Says which of a graph's transitions fired, and why."},
    {"--json", NULL, "Prints JSON, with whole matrices."},
    {0},
};

const cli_command cli_pose_command = {"pose",
                                      "FILE [--clip|--timeline|--graph NAME] [--time T[,T...]] [--vertices] [--json]",
                                      "Prints the pose at given times, or at rest.",
                                      {cli_playback_options, options, cli_input_options},
                                      run};
