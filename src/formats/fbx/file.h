/* What the parts of the FBX reader share. They run in the order in which they are declared here. */
#ifndef SN_FORMATS_FBX_FILE_H
#define SN_FORMATS_FBX_FILE_H

#include "base/table.h"
#include "formats/fbx/objects.h"
#include "formats/fbx/property.h"

/* A node's transform is, from the left: translation, rotation offset, rotation pivot, pre-rotation, rotation, inverse
 * post-rotation, inverse rotation pivot, scaling offset, scaling pivot, scaling, inverse scaling pivot. */
typedef enum fbx_part {
    FBX_TRANSLATION,
    FBX_ROTATION,
    FBX_SCALING,
    FBX_PRE_ROTATION,
    FBX_POST_ROTATION,
    FBX_ROTATION_OFFSET,
    FBX_ROTATION_PIVOT,
    FBX_SCALING_OFFSET,
    FBX_SCALING_PIVOT,
    FBX_PART_COUNT
} fbx_part;

typedef enum fbx_inheritance {
    FBX_INHERIT_BY_AXIS, /* the parent's scale applies along the child's own axes, so nothing shears */
    FBX_INHERIT_MATRIX,
    FBX_INHERIT_UNSCALED /* the parent's own scale moves the child, but does not scale it */
} fbx_inheritance;

typedef struct fbx_node {
    fbx_object *object;
    struct fbx_node *parent;
    int32_t index; /* in the scene */
    fbx_property parts[FBX_PART_COUNT];
    sn_euler_order order;
    bool has_pivots;           /* or offsets, at rest or in any take */
    bool has_rotation_space;   /* without it, pre- and post-rotation do not count */
    sn_dquat before, after;    /* what stands left and right of the rotation, at rest */
    sn_dmat4 geometry_to_node; /* in the file's units */
    sn_dmat4 rest_matrix;      /* in the scene's terms, as if all inherited by matrix */
    const struct fbx_space *space;
    double unit;    /* metres in one unit of the node's children and meshes */
    bool is_hidden; /* itself, or with its parent */
    bool is_listed; /* while the nodes of a take are being found */

    /* A node that does not inherit by matrix has as its scale its own times the whole scale of `scale_source`. */
    fbx_inheritance inheritance;
    struct fbx_node *scale_source;
    struct fbx_node *first_scale_dependent,
        *next_scale_dependent; /* lists the children that do not inherit by matrix */
    bool scales_unevenly;      /* at rest or in any take */
    int32_t compensator; /* the node that undoes the parent's scale where no transform of this one can; or SN_NONE */
} fbx_node;

/* From the file's axes and unit to Y up and metres. */
typedef struct fbx_space {
    double unit;
    sn_dquat rotation;
    double handedness; /* -1 mirrors through the origin, before the rotation */
} fbx_space;

typedef struct fbx_shape {
    const fbx_record *record;
    double full_at; /* the percentage at which the channel is this shape alone */
} fbx_shape;

/* A slider that passes through one or more shapes, each of which is a morph. */
typedef struct fbx_channel {
    const fbx_record *record;
    fbx_text name;
    fbx_property percent;
    fbx_shape *shapes; /* by rising `full_at` */
    uint32_t shape_count;
    int32_t last_morph;       /* or SN_NONE */
    struct fbx_channel *next; /* of its object */
} fbx_channel;

typedef struct fbx_morph {
    fbx_channel *channel;
    uint32_t shape;
    int32_t previous; /* of its channel, or SN_NONE */
} fbx_morph;

typedef struct fbx_take {
    const fbx_record *record;
    fbx_text name;
    double start, stop;    /* seconds; equal if the file does not say */
    fbx_binding *bindings; /* from the highest layer down */
    struct fbx_take *next;
} fbx_take;

typedef struct fbx_file {
    fbx_document document;
    const sn_source *source;
    fbx_objects objects;
    fbx_space space;
    double ticks_per_second;
    bool from_blender;
    const fbx_record *material_template;
    sn_table images; /* the object that stands for each path, once a texture has asked */

    fbx_node *nodes; /* parents first */
    uint32_t node_count;
    fbx_morph *morphs; /* one for each of the scene's; from sn_reserve */
    fbx_take *takes;
} fbx_file;

/* nodes.c */
bool sn_fbx_read_nodes(fbx_file *file);

/* The part of that name, which a take is about to animate; or NULL. */
fbx_property *sn_fbx_animate_node(fbx_node *node, fbx_text name);

/* mesh.c */
bool sn_fbx_read_meshes(fbx_file *file);

/* takes.c */
bool sn_fbx_read_takes(fbx_file *file);

/* clips.c, which starts with rest_pose.c */
bool sn_fbx_make_clips(fbx_file *file);

/* transform.c: a node's values in the scene, under the bindings that are in place. */
sn_dvec3 sn_fbx_node_position(const fbx_node *node, double time);
sn_dquat sn_fbx_node_rotation(const fbx_node *node, double time);
sn_dvec3 sn_fbx_node_scale(const fbx_node *node, double time);
sn_dtransform sn_fbx_node_rest(const fbx_node *node);
sn_dvec3 sn_fbx_compensator_position(const fbx_node *node, double time);
sn_dvec3 sn_fbx_compensator_scale(const fbx_node *node, double time);

/* shapes.c: which two shapes a percentage lies between, as a number; and the weight that it gives one shape. */
size_t sn_fbx_shape_span(const fbx_channel *channel, double percent);
double sn_fbx_shape_weight(const fbx_morph *morph, double percent);

static inline bool fbx_is_even(sn_dvec3 scale) {
    double tolerance = 2e-5 * fabs(scale.x);
    return fabs(scale.y - scale.x) <= tolerance && fabs(scale.z - scale.x) <= tolerance;
}

static inline sn_dmat4 fbx_scaled(sn_dmat4 matrix, double factor) {
    for (int i = 0; i < 15; i++) matrix.m[i] *= factor;
    return matrix;
}

#endif
