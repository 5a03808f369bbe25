/* The glTF reader's parts. Each function that fails fills `error` with the place below its own and the cause. */
#ifndef SN_FORMATS_GLTF_GLTF_H
#define SN_FORMATS_GLTF_GLTF_H

#include "formats/gltf/spec.h"
#include "formats/gltf/tree.h"
#include "formats/reader.h"

#define GLTF_ABSENT UINT32_MAX
#define GLTF_INVALID(gltf, ...) SN_FAIL((gltf)->error, SN_ERROR_INVALID, __VA_ARGS__)

/* The arrays at the top of a file. */
typedef enum gltf_list {
    GLTF_ACCESSORS,
    GLTF_ANIMATIONS,
    GLTF_BUFFERS,
    GLTF_IMAGES,
    GLTF_MATERIALS,
    GLTF_MESHES,
    GLTF_NODES,
    GLTF_SAMPLERS,
    GLTF_SCENES,
    GLTF_SKINS,
    GLTF_TEXTURES,
    GLTF_VIEWS,
    GLTF_LIST_COUNT
} gltf_list;

/* A buffer or a view of one. `data` is NULL until it is first needed. */
typedef struct gltf_bytes {
    const uint8_t *data;
    size_t size;
    uint32_t stride;
    void *owned;
} gltf_bytes;

typedef struct gltf_accessor {
    uint32_t index, count;
    uint32_t width; /* numbers in an element */
    uint32_t component;
    bool normalized;
    const uint8_t *data; /* NULL for zeros */
    size_t stride;
    uint32_t sparse_count, sparse_component;
    const uint8_t *sparse_indices, *sparse_values;
    const float *floats; /* once they are in the scene */
    bool checked_as_times, checked_as_values;
} gltf_accessor;

typedef struct gltf_mesh {
    bool read;
    uint32_t first_geometry, geometry_count, target_count;
    int32_t *materials; /* of each geometry */
    uint32_t *primitives;
} gltf_mesh;

typedef struct gltf_node {
    uint32_t first_morph, morph_count;
    bool shown; /* in the default scene */
} gltf_node;

/* KHR_texture_transform, as the rows of a 2 by 3 matrix. */
typedef struct gltf_uv_transform {
    bool present;
    float u[3], v[3];
} gltf_uv_transform;

typedef struct gltf_image {
    bool read;
    int32_t texture;
} gltf_image;

typedef struct gltf_reader {
    const sn_source *source;
    sn_scene *scene;
    sn_error *error;
    sn_arena scratch;
    size_t numbers_decoded;
    const gltf_value *shareable_primitive; /* the last geometry's, unless its vertices are its own */

    gltf_tree tree;
    const gltf_value *lists[GLTF_LIST_COUNT];
    gltf_bytes binary; /* a .glb's second chunk */

    /* One for each item of a list. */
    gltf_bytes *buffers, *views;
    gltf_accessor *accessors;
    gltf_mesh *meshes;
    gltf_node *nodes;
    gltf_uv_transform *uv_transforms;
    gltf_image *images;
} gltf_reader;

/* fields.c. A field that is absent or null leaves `value` as it was. */

extern const char *const sn_gltf_list_names[GLTF_LIST_COUNT];

static inline uint32_t gltf_count(const gltf_reader *gltf, gltf_list list) { return value_count(gltf->lists[list]); }

static inline const gltf_value *gltf_item(const gltf_reader *gltf, gltf_list list, uint32_t index) {
    return value_at(gltf->lists[list], index);
}

const gltf_value *sn_gltf_field(const gltf_value *object, const char *key);
const gltf_value *sn_gltf_extension(const gltf_value *object, const char *name);

/* Fails unless the field is there. */
bool sn_gltf_require(gltf_reader *gltf, const gltf_value *object, const char *key);

bool sn_gltf_array(gltf_reader *gltf, const gltf_value *object, const char *key, const gltf_value **value);
bool sn_gltf_integer(gltf_reader *gltf, const gltf_value *object, const char *key, uint32_t *value);
bool sn_gltf_numbers(gltf_reader *gltf, const gltf_value *object, const char *key, float *values, size_t count);
bool sn_gltf_number(gltf_reader *gltf, const gltf_value *object, const char *key, float *value);

/* The position of the field's text in `words`. */
bool sn_gltf_word(gltf_reader *gltf, const gltf_value *object, const char *key, const char *const *words,
                  uint32_t *value);

/* An index into a list, given as a field or as a value. An absent field gives GLTF_ABSENT. */
bool sn_gltf_index(gltf_reader *gltf, const gltf_value *object, const char *key, gltf_list list, uint32_t *index);
bool sn_gltf_index_value(gltf_reader *gltf, const gltf_value *value, const char *what, gltf_list list, uint32_t *index);

/* A copy in the scene of a JSON string. Anything else counts as empty. */
bool sn_gltf_text(gltf_reader *gltf, const gltf_value *value, const char **text);

/* Adds "nodes[3] 'Hips'" to the error, and gives false. */
bool sn_gltf_fail_in(gltf_reader *gltf, gltf_list list, uint32_t index);

/* Calls `read` on each item of a list, adding the item's place to its error. */
typedef bool gltf_item_fn(gltf_reader *gltf, uint32_t index, const gltf_value *item);
bool sn_gltf_each(gltf_reader *gltf, gltf_list list, gltf_item_fn *read);

/* buffers.c */

/* The bytes of a data URI, to be freed with sn_bytes_free; and the path that any other URI spells. */
bool sn_gltf_is_data_uri(const char *uri);
bool sn_gltf_decode_data_uri(gltf_reader *gltf, const gltf_value *uri, sn_bytes *bytes);
const char *sn_gltf_uri_path(gltf_reader *gltf, const char *uri);

/* `size` bytes at the offset that `object` gives in the buffer that it names. */
bool sn_gltf_buffer_range(gltf_reader *gltf, const gltf_value *object, gltf_bytes *range);

/* The view that the object's "bufferView" names, which must be there. */
const gltf_bytes *sn_gltf_view(gltf_reader *gltf, const gltf_value *object);

/* accessors.c */

/* The accessor that a field names, or NULL if the field is absent. A `width` of 0 allows any. */
bool sn_gltf_accessor(gltf_reader *gltf, const gltf_value *object, const char *key, uint32_t width,
                      gltf_accessor **accessor);

/* Write the elements `stride` numbers apart. */
bool sn_gltf_unpack_floats(gltf_reader *gltf, const gltf_accessor *accessor, float *out, size_t stride);
bool sn_gltf_unpack_integers(gltf_reader *gltf, const gltf_accessor *accessor, uint32_t *out, size_t stride);

/* Of the `entry`th replacement of a sparse accessor: which element it replaces, and with what. */
uint32_t sn_gltf_sparse_index(const gltf_accessor *accessor, size_t entry);
void sn_gltf_sparse_floats(const gltf_accessor *accessor, size_t entry, float *out);

/* The elements as floats in the scene, shared by all who ask. */
const float *sn_gltf_floats(gltf_reader *gltf, gltf_accessor *accessor);

/* meshes.c, targets.c and draco_accessors.c */

/* As sn_gltf_accessor, for one that must have an element for each vertex. */
bool sn_gltf_vertex_accessor(gltf_reader *gltf, const sn_geometry *geometry, const gltf_value *object, const char *key,
                             uint32_t width, gltf_accessor **accessor);
bool sn_gltf_read_targets(gltf_reader *gltf, const gltf_value *primitive, sn_geometry *geometry);

bool sn_gltf_decode_draco(gltf_reader *gltf, const gltf_value *primitive, const gltf_value *extension);

/* The stages, in order. */

gltf_item_fn sn_gltf_read_material, sn_gltf_read_skin, sn_gltf_read_animation;
bool sn_gltf_read_nodes(gltf_reader *gltf);
bool sn_gltf_read_humanoid(gltf_reader *gltf);

/* Adds a mesh's geometries to the scene when it is first asked for. */
const gltf_mesh *sn_gltf_mesh(gltf_reader *gltf, uint32_t index);

#endif
