/* Turns what assimp has read into a scene. */
#ifndef SN_FORMATS_ASSIMP_CONVERT_H
#define SN_FORMATS_ASSIMP_CONVERT_H

#include "base/algebra.h"
#include "formats/reader.h"

#include <assimp/scene.h>
#include <jansson.h>

typedef enum assimp_format { ASSIMP_OTHER, ASSIMP_COLLADA, ASSIMP_X3D, ASSIMP_SMD } assimp_format;

typedef struct assimp_converter {
    const sn_source *source;
    assimp_format format;
    const struct aiScene *from;
    const struct aiScene *labelled; /* the same nodes under the names that the artist gave them */
    sn_scene *scene;
    sn_error *error;
    json_t *nodes_by_name; /* assimp's names, by which bones and channels find their nodes */
    json_t *textures_by_path;
} assimp_converter;

static inline sn_vec3 assimp_vec3(struct aiVector3D v) { return (sn_vec3){v.x, v.y, v.z}; }

static inline sn_mat4 assimp_mat4(const struct aiMatrix4x4 *m) {
    return (sn_mat4){{m->a1, m->b1, m->c1, 0, m->a2, m->b2, m->c2, 0, m->a3, m->b3, m->c3, 0, m->a4, m->b4, m->c4, 1}};
}

static inline int32_t assimp_find_node(const assimp_converter *c, const struct aiString *name) {
    const json_t *index = json_object_get(c->nodes_by_name, name->data);
    return index ? (int32_t)json_integer_value(index) : SN_NONE;
}

bool sn_assimp_convert(assimp_converter *c);
bool sn_assimp_add_material(assimp_converter *c, const struct aiMaterial *from);
bool sn_assimp_add_geometry(assimp_converter *c, const struct aiMesh *from);

/* The skin of a mesh that hangs on `node`. If no bone holds some vertex, that node is a last joint. */
bool sn_assimp_add_skin(assimp_converter *c, const struct aiMesh *from, int32_t node, const sn_geometry *geometry,
                        int32_t *index);

/* Keeps only the seconds from `start` to `end`, if that is a part of what the keys span. */
bool sn_assimp_add_clip(assimp_converter *c, const struct aiAnimation *from, double start, double end);

/* The last step: into metres, with Y up, where the format tells how. */
bool sn_assimp_convert_space(assimp_converter *c);

#endif
