/* Builds a .glb: a JSON tree and one buffer. The first failure sticks, and makes all that follows harmless. */
#ifndef SN_FORMATS_EXPORT_WRITER_H
#define SN_FORMATS_EXPORT_WRITER_H

#include "bake/scene.h"
#include "base/table.h"
#include "formats/gltf/spec.h"

#include <jansson.h>

/* The meshes of one node that can be one glTF mesh, which has a single skin and a single set of weights. */
typedef struct glb_group {
    int32_t owner; /* the scene's node */
    int32_t node;  /* the file's: the owner, or a child made for the group */
    int32_t skin, first_morph;
    uint32_t morph_count;
    int32_t next; /* the owner's next group, or SN_NONE */
    json_t *primitives;
} glb_group;

typedef struct glb_writer {
    const sn_model *model;
    sn_error *error;
    bool failed;
    sn_arena arena;

    json_t *root;
    sn_table key_arrays[5]; /* accessors of times, and of values by their width, by their contents */
    int32_t key_view;       /* the one view that holds all those, once there is one */
    size_t key_view_start;
    uint8_t *buffer;
    size_t size;

    glb_group *groups;
    uint32_t group_count;
    const sn_track **slots; /* for the clip being written */
} glb_writer;

typedef enum glb_target { GLB_NO_TARGET, GLB_VERTICES = 34962, GLB_INDICES } glb_target;

typedef struct glb_array {
    const void *data;
    size_t count;
    uint32_t width;
    gltf_component component;
    glb_target target;
} glb_array;

void sn_glb_fail_for_memory(glb_writer *writer);

/* Zeroed, and freed with the writer. */
void *sn_glb_alloc(glb_writer *writer, size_t count, size_t size);

/* As sn_reserve, but in place. */
bool sn_glb_reserve(glb_writer *writer, void *block_address, size_t count, size_t size);

/* These take `value` over, and fail if it is NULL. sn_glb_append makes the array if need be, and gives the index. */
void sn_glb_set(glb_writer *writer, json_t *object, const char *key, json_t *value);
void sn_glb_push(glb_writer *writer, json_t *array, json_t *value);
int32_t sn_glb_append(glb_writer *writer, json_t *object, const char *key, json_t *value);

/* An item of one of the arrays at the top of the file. */
json_t *sn_glb_item(const glb_writer *writer, const char *list, int32_t index);

/* Appends an object to such an array, with a name unless that is empty. */
json_t *sn_glb_add_named(glb_writer *writer, const char *list, const char *name);

/* The object's "extras", made if need be. */
json_t *sn_glb_extras(glb_writer *writer, json_t *object);

json_t *sn_glb_text(glb_writer *writer, const char *text);
json_t *sn_glb_numbers(glb_writer *writer, const float *values, size_t count);

/* These give the index of what they add. An array with no data is an accessor with no view. */
int32_t sn_glb_add_view(glb_writer *writer, const void *bytes, size_t size, glb_target target);
int32_t sn_glb_add_accessor(glb_writer *writer, glb_array array);

/* The same for the floats of animation, after which nothing else may be added. They share one view, and an array that
 * was added before is not added again: clips repeat their times and their constants. A `width` of 0 is for times. */
int32_t sn_glb_add_keys(glb_writer *writer, const float *values, size_t count, uint32_t width);

/* Gives an accessor the least and greatest of `count` elements of up to 3 floats, and of zero too if asked. */
void sn_glb_set_bounds(glb_writer *writer, int32_t accessor, const float *values, size_t count, uint32_t width,
                       bool with_zero);

/* Adds a node that sits exactly on `parent`, and has its name. */
int32_t sn_glb_add_child(glb_writer *writer, int32_t parent);

void sn_glb_write_meshes(glb_writer *writer);
void sn_glb_write_clip(glb_writer *writer, const sn_clip_desc *clip);

#endif
