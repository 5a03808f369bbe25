/* Vertex and index buffers in the layout that a renderer describes. */
#ifndef SINEW_VERTEX_LAYOUT_H
#define SINEW_VERTEX_LAYOUT_H

#include "model.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SN_MAX_VERTEX_ELEMENTS 64

/* Each with its own number of components, and what it holds where the geometry lacks it. */
typedef enum sn_attribute {
    SN_ATTRIBUTE_POSITION,       /* 3, and a fourth is 1 */
    SN_ATTRIBUTE_NORMAL,         /* 3; 0, 0, 1 */
    SN_ATTRIBUTE_TANGENT,        /* 4; 1, 0, 0, 1 */
    SN_ATTRIBUTE_COLOR,          /* 4; white */
    SN_ATTRIBUTE_UV,             /* 2; zeros */
    SN_ATTRIBUTE_JOINTS,         /* 4; zeros */
    SN_ATTRIBUTE_WEIGHTS,        /* 4; zeros, but a rigid geometry gives its first joint the weight 1 */
    SN_ATTRIBUTE_MORPH_POSITION, /* 3; zeros, as are the next two */
    SN_ATTRIBUTE_MORPH_NORMAL,
    SN_ATTRIBUTE_MORPH_TANGENT
} sn_attribute;

typedef enum sn_vertex_format {
    SN_VERTEX_FLOAT32,
    SN_VERTEX_FLOAT16,
    SN_VERTEX_UNORM8, /* 0 to 1 */
    SN_VERTEX_UNORM16,
    SN_VERTEX_SNORM8, /* -1 to 1 */
    SN_VERTEX_SNORM16,
    SN_VERTEX_UINT8, /* these three are for joints */
    SN_VERTEX_UINT16,
    SN_VERTEX_UINT32
} sn_vertex_format;

typedef struct sn_vertex_element {
    sn_attribute attribute;
    uint32_t offset; /* bytes into the vertex */
    sn_vertex_format format;
    uint32_t set;        /* which UV set, group of four influences, or morph target */
    uint32_t components; /* 1 to 4; 0 is the attribute's own */
} sn_vertex_element;

typedef struct sn_vertex_layout {
    const sn_vertex_element *elements;
    uint32_t element_count;
    uint32_t stride; /* bytes from one vertex to the next; 0 is where the last element ends */

    /* How many of each vertex's strongest influences are kept, and scaled to sum to 1. 0 is as many as this layout's
     * weights hold, so set it when the weights are spread over several buffers. */
    uint32_t influence_count;
} sn_vertex_layout;

/* Bytes from one vertex to the next. */
size_t sn_vertex_stride(const sn_vertex_layout *layout);

/* Fills vertex_count * sn_vertex_stride bytes of `out`, which has `size`. It never allocates and never reads `out`,
 * which may be mapped memory; gaps between elements are left alone. Normalised integer weights sum to exactly 1.
 * Refuses a value that its format cannot hold, such as joint 300 in 8 bits, and `out` is then only partly written. */
bool sn_write_vertices(const sn_geometry *geometry, const sn_vertex_layout *layout, void *out, size_t size,
                       sn_error *error);

/* Fills index_count indices of `index_size` bytes, 2 or 4. Two bytes serve up to 65,535 vertices, since drivers read
 * index 65,535 as a restart. */
bool sn_write_indices(const sn_geometry *geometry, size_t index_size, void *out, size_t size, sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
