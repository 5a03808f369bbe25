/* A value that the layers of a take may animate. */
#ifndef SN_FORMATS_FBX_PROPERTY_H
#define SN_FORMATS_FBX_PROPERTY_H

#include "base/algebra.h"
#include "formats/fbx/curve.h"

typedef struct fbx_property {
    double rest[3];
    struct fbx_binding *bindings; /* in the take that is being read, from the lowest layer up */
} fbx_property;

typedef enum fbx_blend { FBX_BLEND_ADD, FBX_BLEND_OVERRIDE, FBX_BLEND_MIX } fbx_blend;

typedef struct fbx_layer {
    fbx_blend blend;
    bool composes_rotations, multiplies_scales; /* or else they blend number by number */
    fbx_property weight;                        /* percent */
} fbx_layer;

/* A property, and the node or the channel that it belongs to, if either. */
typedef struct fbx_target {
    fbx_property *property;
    struct fbx_node *node;
    const struct fbx_channel *channel;
} fbx_target;

/* What one layer says of one property. */
typedef struct fbx_binding {
    fbx_target target;
    const fbx_layer *layer;
    double defaults[3]; /* for numbers without keys */
    const fbx_record *records[3];
    fbx_curve *curves; /* three, read from the records into scratch memory */
    uint64_t read_in;  /* which use of that memory they belong to */
    struct fbx_binding *next, *next_in_take;
} fbx_binding;

/* Each needs the curves of the property and of its layers' weights to have been read. */
sn_dvec3 sn_fbx_vector_at(const fbx_property *property, double time);
sn_dvec3 sn_fbx_scale_at(const fbx_property *property, double time);
sn_dquat sn_fbx_rotation_at(const fbx_property *property, sn_euler_order order, double time);

/* Whether the value is simply that of one layer's curves. */
static inline bool fbx_is_plain(const fbx_property *property) {
    const fbx_binding *binding = property->bindings;
    return !binding || (!binding->next && binding->layer->blend == FBX_BLEND_OVERRIDE);
}

sn_dquat sn_fbx_euler(sn_dvec3 degrees, sn_euler_order order);

#endif
