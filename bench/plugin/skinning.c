#include "plugin.h"

#include <stdlib.h>
#include <string.h>

/* The interface's tangents have three floats and Sinew's four, so they pass through `tangents`. */
typedef struct plugin_mesh {
    sn_geometry geometry;
    sn_skin skin;
    sn_deformer *deformer;
    float tangents[];
} plugin_mesh;

static void *mesh_create(const contender_mesh *given) {
    size_t tangent_count = given->tangents ? given->vertex_count : 0;
    plugin_mesh *mesh = calloc(1, sizeof *mesh + tangent_count * 4 * sizeof(float));
    if (!mesh) return NULL;
    for (size_t i = 0; i < tangent_count; i++)
        memcpy(mesh->tangents + 4 * i, given->tangents + 3 * i, 3 * sizeof(float));
    mesh->geometry = (sn_geometry){.vertex_count = given->vertex_count,
                                   .positions = given->positions,
                                   .normals = given->normals,
                                   .tangents = tangent_count ? mesh->tangents : NULL,
                                   .influence_count = 4,
                                   .joints = given->joints,
                                   .weights = given->weights};
    mesh->skin.joint_count = SN_MAX_NODES; /* the interface names no rig here */
    sn_deformer_desc desc = {.geometry = &mesh->geometry, .skin = &mesh->skin, .simd = PLUGIN_SIMD};
    mesh->deformer = sn_deformer_create(&desc, NULL);
    if (mesh->deformer) return mesh;
    free(mesh);
    return NULL;
}

static void mesh_free(void *mesh) {
    sn_deformer_destroy(((plugin_mesh *)mesh)->deformer);
    free(mesh);
}

static void skin(void *rig, void *handle, const void *palette, float *positions, float *normals, float *tangents) {
    (void)rig;
    plugin_mesh *mesh = handle;
    if (!mesh->geometry.tangents) tangents = NULL;
    /* Quick normals are what the other contenders give. */
    sn_deform(mesh->deformer, palette, NULL,
              &(sn_vertex_output){positions, normals, tangents ? mesh->tangents : NULL, 0, true});
    for (size_t i = 0; tangents && i < mesh->geometry.vertex_count; i++)
        memcpy(tangents + 3 * i, mesh->tangents + 4 * i, 3 * sizeof(float));
}

void plugin_offer_skinning(contender_api *api) {
    api->mesh_create = mesh_create;
    api->mesh_free = mesh_free;
    api->skin = skin;
}
