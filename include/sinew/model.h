/* What a character is made of, as plain data. Scenes and packs hold it alike. Indices refer to one model's arrays. */
#ifndef SINEW_MODEL_H
#define SINEW_MODEL_H

#include "skeleton.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SN_MAX_INFLUENCES 256
#define SN_MAX_UV_SETS 16
#define SN_MAX_VERTICES (1U << 26) /* in one geometry */

typedef enum sn_skinning { SN_SKINNING_LINEAR, SN_SKINNING_DUAL_QUATERNION } sn_skinning;

/* One skin may drive any number of meshes. */
typedef struct sn_skin {
    const char *name;
    uint32_t joint_count;
    const uint16_t *joints; /* the node of each joint */
    const sn_mat4 *inverse_binds;
    sn_skinning skinning;
} sn_skin;

/* Offsets for the vertices that one morph moves. */
typedef struct sn_morph_target {
    uint32_t count;
    const uint32_t *vertices; /* rising */
    const float *positions;   /* 3 floats for each of `vertices` */
    const float *normals;     /* 3, or NULL */
    const float *tangents;    /* 3, or NULL */
} sn_morph_target;

typedef enum sn_topology { SN_TRIANGLES, SN_LINES, SN_POINTS } sn_topology;

typedef struct sn_geometry {
    sn_topology topology;
    uint32_t index_count;
    const uint32_t *indices; /* front faces wind anticlockwise */

    uint32_t vertex_count;
    const float *positions; /* 3 floats a vertex */
    const float *normals;   /* 3, or NULL */
    const float *tangents;  /* 4, the last being the bitangent's sign; or NULL */
    const float *colors;    /* 4: linear RGBA; or NULL */
    uint32_t uv_set_count;
    const float *uvs; /* 2 floats a vertex, one whole set after another; y runs down the image, as in glTF */

    uint32_t influence_count; /* a vertex; 0 if the geometry is rigid */
    const uint16_t *joints;   /* influence_count a vertex: indices into the skin's joints */
    const float *weights;     /* likewise: falling, and summing to 1 */

    uint32_t morph_count;
    const sn_morph_target *morphs;

    /* A pack may hold vertices in an order that skins faster than the source's. All of the above follow that order, and
     * this then has the index of each of the source's vertices. Otherwise, and in scenes, it is NULL. */
    const uint32_t *source_to_vertex;
} sn_geometry;

/* One geometry with one material. An object of several materials is several meshes on one node. */
typedef struct sn_mesh {
    int32_t node;       /* names the mesh, and places it unless it has a skin */
    uint32_t primitive; /* counts the node's meshes */
    int32_t geometry;
    int32_t skin;        /* or SN_NONE, when the geometry's influences are ignored */
    int32_t material;    /* or SN_NONE */
    int32_t first_morph; /* target i takes the pose's morph first_morph + i; SN_NONE if there are no targets */
} sn_mesh;

typedef enum sn_alpha { SN_ALPHA_OPAQUE, SN_ALPHA_MASK, SN_ALPHA_BLEND } sn_alpha;
typedef enum sn_wrap { SN_WRAP_REPEAT, SN_WRAP_CLAMP, SN_WRAP_MIRROR } sn_wrap;

typedef struct sn_material {
    const char *name;
    float color[4];  /* linear RGBA */
    int32_t texture; /* multiplies the colour; or SN_NONE */
    uint32_t uv_set;
    sn_wrap wrap[2];
    sn_alpha alpha;
    float alpha_cutoff;
    bool double_sided;
} sn_material;

/* A PNG or JPEG file's bytes. */
typedef struct sn_texture {
    const char *name;
    const uint8_t *data;
    uint32_t size;
} sn_texture;

typedef struct sn_model {
    sn_node *nodes;
    sn_morph *morphs;
    sn_skin *skins;
    sn_geometry *geometries;
    sn_mesh *meshes;
    sn_material *materials;
    sn_texture *textures;
    uint32_t node_count, morph_count, skin_count, geometry_count, mesh_count, material_count, texture_count;
    const int32_t *roles; /* as in sn_skeleton_desc, if the source states them, as VRM does */
} sn_model;

/* Checks every index, count and number of the skins, geometries, meshes and materials. */
bool sn_model_validate(const sn_model *model, sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
