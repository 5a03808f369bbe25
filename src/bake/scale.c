/* Changes a scene's unit of length. Arrays are copied, since several owners may share one. */
#include "bake/scene.h"
#include "base/algebra.h"

static bool scale_floats(sn_scene *scene, const float **values, size_t count, double factor, sn_error *error) {
    float *scaled = sn_scene_alloc(scene, count, sizeof(float), error);
    if (!scaled) return false;
    for (size_t i = 0; i < count; i++) scaled[i] = (float)((*values)[i] * factor);
    *values = scaled;
    return true;
}

static bool scale_skin(sn_scene *scene, sn_skin *skin, double factor, sn_error *error) {
    sn_mat4 *binds = sn_arena_copy(sn_scene_arena(scene), skin->inverse_binds, skin->joint_count, sizeof *binds, error);
    if (!binds) return false;
    for (size_t i = 0; i < skin->joint_count; i++)
        for (size_t k = 12; k < 15; k++) binds[i].m[k] = (float)(binds[i].m[k] * factor);
    skin->inverse_binds = binds;
    return true;
}

static bool scale_geometry(sn_scene *scene, sn_geometry *geometry, double factor, sn_error *error) {
    sn_morph_target *morphs =
        sn_arena_copy(sn_scene_arena(scene), geometry->morphs, geometry->morph_count, sizeof *morphs, error);
    if (!morphs) return false;
    geometry->morphs = morphs;
    for (size_t i = 0; i < geometry->morph_count; i++)
        if (!scale_floats(scene, &morphs[i].positions, (size_t)morphs[i].count * 3, factor, error)) return false;
    return scale_floats(scene, &geometry->positions, (size_t)geometry->vertex_count * 3, factor, error);
}

static bool scale_clip(sn_scene *scene, sn_clip_desc *clip, double factor, sn_error *error) {
    sn_track *tracks = sn_arena_copy(sn_scene_arena(scene), clip->tracks, clip->track_count, sizeof *tracks, error);
    if (!tracks) return false;
    clip->tracks = tracks;
    for (sn_track *track = tracks; track < tracks + clip->track_count; track++)
        if (track->channel == SN_CHANNEL_POSITION &&
            !scale_floats(scene, &track->values, (size_t)track->key_count * sn_track_key_width(track), factor, error))
            return false;
    return true;
}

bool sn_scene_scale(sn_scene *scene, double factor, sn_error *error) {
    sn_model *model = &scene->model;
    for (uint32_t i = 0; i < model->node_count; i++) {
        sn_vec3 *position = &model->nodes[i].rest.position;
        *position = dvec3_narrow(dvec3_scale(vec3_widen(*position), factor));
    }
    for (uint32_t i = 0; i < model->skin_count; i++)
        if (!scale_skin(scene, &model->skins[i], factor, error)) return false;
    for (uint32_t i = 0; i < model->geometry_count; i++)
        if (!scale_geometry(scene, &model->geometries[i], factor, error)) return false;
    for (uint32_t i = 0; i < scene->clip_count; i++)
        if (!scale_clip(scene, &scene->clips[i], factor, error)) return false;
    /* Nothing says which numbers of an expression are lengths. */
    if (scene->graph_count && factor != 1)
        sn_scene_warn(scene, "lengths written in graphs, such as IK targets and colliders, are not scaled");
    return true;
}
