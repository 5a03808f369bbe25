#include "formats/fbx/evaluator.h"

#include "base/sort.h"

fbx_evaluator sn_fbx_evaluator(fbx_file *file) {
    return (fbx_evaluator){file, &file->document, .fitter.document = &file->document, .scratch_use = 1};
}

void sn_fbx_free_evaluator(fbx_evaluator *e) {
    sn_free(e->nodes.items);
    sn_free(e->morphs.items);
    sn_free(e->fitter.curves);
    sn_free(e->fitter.keys);
    sn_free(e->tracks);
}

static bool add_index(fbx_evaluator *e, fbx_indices *list, int32_t index) {
    uint32_t *items =
        sn_reserve(&e->document->arena.allocator, list->items, list->count + 1, sizeof *items, e->document->error);
    if (!items) return false;
    list->items = items;
    items[list->count++] = (uint32_t)index;
    return true;
}

static bool list_node(fbx_evaluator *e, fbx_node *node) {
    if (!node || node->is_listed) return true;
    node->is_listed = true;
    return add_index(e, &e->nodes, node->index);
}

/* So that many takes of a few nodes each do not cost the product of their counts. */
static bool list_changes(fbx_evaluator *e, const fbx_take *take) {
    fbx_node *nodes = e->file->nodes;
    e->nodes.count = e->morphs.count = 0;
    for (const fbx_binding *binding = take->bindings; binding; binding = binding->next_in_take) {
        fbx_node *node = binding->target.node;
        if (node && binding->target.property == &node->parts[FBX_SCALING] && !list_node(e, node)) return false;
    }
    for (size_t i = 0; i < e->nodes.count; i++)
        for (fbx_node *child = nodes[e->nodes.items[i]].first_scale_dependent; child;
             child = child->next_scale_dependent)
            if (!list_node(e, child)) return false;
    for (const fbx_binding *binding = take->bindings; binding; binding = binding->next_in_take) {
        if (!list_node(e, binding->target.node)) return false;
        const fbx_channel *channel = binding == binding->target.property->bindings ? binding->target.channel : NULL;
        for (int32_t morph = channel ? channel->last_morph : SN_NONE; morph != SN_NONE;
             morph = e->file->morphs[morph].previous)
            if (!add_index(e, &e->morphs, morph)) return false;
    }
    for (size_t i = 0; i < e->nodes.count; i++) nodes[e->nodes.items[i]].is_listed = false;
    sn_sort_unique(e->nodes.items, e->nodes.count, sizeof(uint32_t), sn_order_u32s);
    sn_sort_unique(e->morphs.items, e->morphs.count, sizeof(uint32_t), sn_order_u32s);
    return sn_fbx_spend(e->document, take->record, e->nodes.count + e->morphs.count);
}

bool sn_fbx_enter_take(fbx_evaluator *e, const fbx_take *take) {
    for (fbx_binding *binding = take->bindings; binding; binding = binding->next_in_take) {
        fbx_binding *above = binding->target.property->bindings;
        binding->next = above && above->layer == binding->layer ? above->next : above;
        binding->target.property->bindings = binding;
    }
    return list_changes(e, take);
}

void sn_fbx_leave_take(const fbx_take *take) {
    for (fbx_binding *binding = take->bindings; binding; binding = binding->next_in_take)
        binding->target.property->bindings = NULL;
}

void sn_fbx_start_gathering(fbx_evaluator *e) {
    e->fitter.curve_count = 0;
    e->fitter.sample_cost = 1;
    e->is_animated = false;
    e->is_plain = true;
}

void sn_fbx_forget_curves(fbx_evaluator *e) {
    sn_arena_free(&e->document->scratch);
    e->scratch_use++;
    sn_fbx_start_gathering(e);
}

bool sn_fbx_gather_binding(fbx_evaluator *e, fbx_binding *binding) {
    if (binding->read_in != e->scratch_use) {
        binding->curves = sn_fbx_scratch(e->document, 3, sizeof *binding->curves);
        if (!binding->curves) return false;
        for (int i = 0; i < 3; i++)
            if (binding->records[i] &&
                !sn_fbx_read_curve(e->document, binding->records[i], e->file->ticks_per_second, &binding->curves[i]))
                return false;
        binding->read_in = e->scratch_use;
    }
    fbx_fitter *fitter = &e->fitter;
    fbx_curve **curves = sn_reserve(&e->document->arena.allocator, fitter->curves, fitter->curve_count + 3,
                                    sizeof *curves, e->document->error);
    if (!curves) return false;
    fitter->curves = curves;
    fitter->sample_cost += 3;
    for (int i = 0; i < 3; i++)
        if (binding->curves[i].count) curves[fitter->curve_count++] = &binding->curves[i];
    return true;
}

void sn_fbx_gather(fbx_evaluator *e, const fbx_property *property) {
    e->fitter.sample_cost++;
    e->is_animated |= property->bindings != NULL;
    e->is_plain &= fbx_is_plain(property);
    for (fbx_binding *binding = property->bindings; binding && !e->failed; binding = binding->next) {
        fbx_binding *weight = binding->layer->weight.bindings;
        e->failed = !sn_fbx_gather_binding(e, binding) || (weight && !sn_fbx_gather_binding(e, weight));
    }
}
