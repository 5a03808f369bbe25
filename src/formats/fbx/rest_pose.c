/* The nodes' transforms at rest, and the further nodes that undo a parent's uneven scale. */
#include "formats/fbx/evaluator.h"

#include <stdio.h>

/* Looks at each key, and halfway to the next. */
static bool look_for_uneven_scale(fbx_evaluator *e, fbx_node *node) {
    const fbx_property *scaling = &node->parts[FBX_SCALING];
    if (!node->first_scale_dependent || node->scales_unevenly)
        return sn_fbx_spend(e->document, node->object->record, 1);
    sn_fbx_forget_curves(e);
    sn_fbx_gather(e, scaling);
    if (e->failed) return false;
    node->scales_unevenly = !fbx_is_even(sn_fbx_scale_at(scaling, 0));
    for (size_t i = 0; i < e->fitter.curve_count; i++) {
        const fbx_curve *curve = e->fitter.curves[i];
        if (!sn_fbx_spend(e->document, node->object->record, (uint64_t)curve->count * e->fitter.sample_cost))
            return false;
        for (uint32_t k = 0; k < 2 * curve->count - 1 && !node->scales_unevenly; k++)
            node->scales_unevenly =
                !fbx_is_even(sn_fbx_scale_at(scaling, (curve->keys[k / 2].time + curve->keys[(k + 1) / 2].time) / 2));
    }
    return true;
}

static bool set_rest(fbx_document *document, const fbx_node *node, int32_t index, sn_dtransform rest) {
    sn_transform narrow = document->scene->model.nodes[index].rest = dtransform_narrow(rest);
    if (vec3_is_finite(narrow.position) && vec3_is_finite(narrow.scale)) return true;
    return FBX_INVALID(document, node->object->record, "the transform of '%.*s' is too large for a float",
                       FBX_PRINT(node->object->name));
}

static bool add_compensator(fbx_document *document, fbx_node *node) {
    static const char suffix[] = " scale compensation";
    sn_model *model = &document->scene->model;
    if (model->node_count == SN_MAX_NODES)
        return FBX_FAIL_AT(document, node->object->record->name.at, SN_ERROR_LIMIT, "more than the limit of %d nodes",
                           SN_MAX_NODES);
    size_t depth = 2;
    for (const fbx_node *source = node->parent->scale_source; source; source = source->scale_source) depth++;
    if (!sn_fbx_spend(document, node->object->record, 4 * depth)) return false;
    size_t size = strlen(model->nodes[node->index].name) + sizeof suffix;
    char *name = sn_scene_alloc(document->scene, size, 1, document->error);
    sn_node *added = name ? sn_scene_add_node(document->scene, document->error) : NULL;
    if (!added) return false;
    snprintf(name, size, "%s%s", model->nodes[node->index].name, suffix);
    added->name = name;
    added->parent = node->parent->index;
    model->nodes[node->index].parent = node->compensator = (int32_t)model->node_count - 1;
    return set_rest(
        document, node, node->compensator,
        (sn_dtransform){sn_fbx_compensator_position(node, 0), dquat_identity(), sn_fbx_compensator_scale(node, 0)});
}

bool sn_fbx_settle_rest_pose(fbx_evaluator *e) {
    for (uint32_t i = 0; i < e->file->node_count; i++)
        if (!look_for_uneven_scale(e, &e->file->nodes[i])) return false;
    for (const fbx_take *take = e->file->takes; take; take = take->next) {
        if (!sn_fbx_enter_take(e, take)) return false;
        for (size_t i = 0; i < e->nodes.count; i++)
            if (!look_for_uneven_scale(e, &e->file->nodes[e->nodes.items[i]])) return false;
        sn_fbx_leave_take(take);
    }
    for (uint32_t i = 0; i < e->file->node_count; i++) {
        fbx_node *node = &e->file->nodes[i];
        if (node->scale_source) node->scales_unevenly |= node->scale_source->scales_unevenly;
        bool would_shear = node->parent && node->parent->scales_unevenly && node->inheritance != FBX_INHERIT_MATRIX;
        if (would_shear && !add_compensator(e->document, node)) return false;
        if (!set_rest(e->document, node, node->index, sn_fbx_node_rest(node))) return false;
    }
    return true;
}
