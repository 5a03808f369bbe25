#include "character/outfit.h"

#include "base/algebra.h"
#include "base/error.h"
#include "rig/match.h"
#include "rig/rig.h"

#include <string.h>

/* The arrays are indexed as in the model. */
typedef struct outfit_job {
    const sn_model *model;
    const sn_skeleton *from, *to;
    const sn_attach_desc *desc;
    sn_arena *arena;
    sn_error *error;
    bool *chosen;          /* nodes whose meshes are taken */
    bool *props;           /* nodes that carry a rigid mesh and are no joint */
    bool *joints;          /* nodes that are a joint of any skin */
    uint8_t *needed;       /* nodes that need a pair */
    int32_t *pairs;        /* nodes of `to` */
    const sn_skin **skins; /* once bound */
    int32_t holder;        /* desc->node in `to` */
    int32_t prop_root;     /* what stands in for the holder in the model */
} outfit_job;

bool sn_model_mark_meshes(const sn_model *model, const char *name, bool *nodes, sn_error *error) {
    sn_nearest nearest = {.wanted = name ? name : ""};
    bool found = false;
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        int32_t node = model->meshes[i].node;
        if (strcmp(model->nodes[node].name, nearest.wanted) == 0) found = nodes[node] = true;
    }
    if (found) return true;
    for (uint32_t i = 0; error && i < model->mesh_count; i++)
        sn_nearest_offer(&nearest, model->nodes[model->meshes[i].node].name);
    return sn_nearest_fail(&nearest, "mesh", error);
}

static int32_t outfit_parent(const outfit_job *job, int32_t node) { return job->from->nodes[node].parent; }

/* A rigid mesh hangs on its parent, unless that is a prop that comes along or a group with no name to go by. */
static int32_t outfit_anchor(const outfit_job *job, int32_t node) {
    do node = outfit_parent(job, node);
    while (node != SN_NONE && !job->joints[node] &&
           ((job->chosen[node] && job->props[node]) || !job->from->nodes[node].name[0]));
    return node;
}

static bool outfit_is_joint(const outfit_job *job, int32_t node) { return node != SN_NONE && job->joints[node]; }

/* The deepest node above all the groups that the chosen rigid meshes hang on, so that a prop stays in one piece. */
static int32_t outfit_find_prop_root(const outfit_job *job, uint32_t *below) {
    uint32_t total = 0;
    for (int32_t node = 0; node < (int32_t)job->from->node_count; node++) {
        if (!job->chosen[node] || !job->props[node]) continue;
        int32_t parent = outfit_parent(job, node);
        if (parent == SN_NONE) return SN_NONE;
        if (job->joints[parent] || (job->chosen[parent] && job->props[parent])) continue;
        below[parent]++;
        total++;
    }
    for (uint32_t i = job->from->node_count; total && i-- > 0;) {
        int32_t node = job->from->order[i];
        if (below[node] == total) return node;
        if (outfit_parent(job, node) != SN_NONE) below[outfit_parent(job, node)] += below[node];
    }
    return SN_NONE;
}

static bool outfit_choose(outfit_job *job) {
    const sn_model *model = job->model;
    if (!model->mesh_count) return SN_FAIL(job->error, SN_ERROR_INVALID, "there is no mesh to attach");
    for (uint32_t i = 0; i < job->desc->mesh_count; i++)
        if (!sn_model_mark_meshes(model, job->desc->meshes[i], job->chosen, job->error)) return false;
    for (uint32_t i = 0; i < model->skin_count; i++)
        for (uint32_t j = 0; j < model->skins[i].joint_count; j++) job->joints[model->skins[i].joints[j]] = true;
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        const sn_mesh *mesh = &model->meshes[i];
        job->chosen[mesh->node] |= !job->desc->mesh_count;
        job->props[mesh->node] |= mesh->skin == SN_NONE && !job->joints[mesh->node];
    }
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        const sn_mesh *mesh = &model->meshes[i];
        if (!job->chosen[mesh->node]) continue;
        if (mesh->skin != SN_NONE) {
            const sn_skin *skin = &model->skins[mesh->skin];
            for (uint32_t j = 0; j < skin->joint_count; j++) job->needed[skin->joints[j]] = true;
        } else if (outfit_anchor(job, mesh->node) != SN_NONE) {
            job->needed[outfit_anchor(job, mesh->node)] = true;
        }
    }
    return true;
}

static bool outfit_fail_unpaired(const outfit_job *job, int32_t node, const char *role) {
    const char *name = job->from->nodes[node].name;
    if (!name[0]) return SN_FAIL(job->error, SN_ERROR_NAME, "its %s, node %d, has no name to go by", role, (int)node);
    if (sn_skeleton_find_node(job->to, name, job->error) != SN_NONE)
        sn_error_set(job->error, SN_ERROR_NAME, "it has more nodes named '%.200s' than the skeleton", name);
    return SN_FAIL_AT(job->error, "the skeleton lacks its %s", role);
}

static const sn_skin *outfit_bind_skin(const outfit_job *job, int32_t index) {
    if (job->skins[index]) return job->skins[index];
    sn_skin *skin = sn_arena_copy(job->arena, &job->model->skins[index], 1, sizeof *skin, job->error);
    uint16_t *joints = skin ? sn_arena_alloc(job->arena, skin->joint_count, sizeof *joints, job->error) : NULL;
    if (!joints) return NULL;
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        int32_t pair = job->pairs[skin->joints[i]];
        if (pair == SN_NONE && !outfit_fail_unpaired(job, skin->joints[i], "joint")) return NULL;
        joints[i] = (uint16_t)pair;
    }
    skin->joints = joints;
    return job->skins[index] = skin;
}

static sn_mat4 outfit_placement(const outfit_job *job, int32_t node, int32_t anchor) {
    sn_dmat4 placement = dmat4_identity();
    for (; node != anchor && node != SN_NONE; node = outfit_parent(job, node)) {
        sn_dmat4 local = dmat4_from_transform(transform_widen(job->from->nodes[node].rest));
        placement = dmat4_mul(&local, &placement);
    }
    sn_mat4 narrow = dmat4_narrow(&placement);
    return job->desc->offset ? mat4_mul(job->desc->offset, &narrow) : narrow;
}

static const sn_skin *outfit_hang(const outfit_job *job, int32_t node) {
    int32_t anchor = outfit_anchor(job, node);
    int32_t holder = job->holder;
    if (holder != SN_NONE) {
        if (job->props[node] && !outfit_is_joint(job, anchor)) anchor = job->prop_root;
    } else if (job->from == job->to) {
        holder = anchor = node;
    } else if (anchor == SN_NONE) {
        sn_error_set(job->error, SN_ERROR_NAME, "it has neither a skin nor a parent; give the 'node' that it follows");
        return NULL;
    } else {
        holder = job->pairs[anchor];
        if (holder == SN_NONE && !outfit_fail_unpaired(job, anchor, "parent, and no 'node' is given")) return NULL;
    }
    struct {
        sn_skin skin;
        sn_mat4 placement;
        uint16_t joint;
    } *hung = sn_arena_alloc(job->arena, 1, sizeof *hung, job->error);
    if (!hung) return NULL;
    hung->skin = (sn_skin){.name = "", .joint_count = 1, .joints = &hung->joint, .inverse_binds = &hung->placement};
    hung->placement = outfit_placement(job, node, anchor);
    hung->joint = (uint16_t)holder;
    return &hung->skin;
}

static bool outfit_prepare(outfit_job *job, sn_arena *work) {
    uint32_t count = job->from->node_count;
    const sn_attach_desc *desc = job->desc;
    if ((desc->mesh_count && !desc->meshes) || (desc->offset && !sn_all_finite(desc->offset->m, 16)))
        return SN_FAIL(job->error, SN_ERROR_INVALID, "the list of meshes is NULL, or the offset is not finite");
    job->chosen = sn_arena_alloc(work, count, 3 * sizeof(bool), job->error);
    job->needed = sn_arena_alloc(work, count, 1, job->error);
    job->pairs = sn_arena_alloc(work, count, sizeof *job->pairs, job->error);
    job->skins = sn_arena_alloc(work, job->model->skin_count, sizeof *job->skins, job->error);
    uint32_t *below = sn_arena_alloc(work, count, sizeof *below, job->error);
    if (!job->chosen || !job->needed || !job->pairs || !job->skins || !below) return false;
    job->props = job->chosen + count;
    job->joints = job->props + count;
    if (!outfit_choose(job) || !sn_match_nodes(job->from, job->to, job->needed, job->pairs, job->error)) return false;
    job->prop_root = outfit_find_prop_root(job, below);
    job->holder = desc->node ? sn_skeleton_find_node(job->to, desc->node, job->error) : SN_NONE;
    return !desc->node || job->holder != SN_NONE;
}

static bool outfit_dress(const outfit_job *job, sn_outfit *outfit) {
    const sn_model *model = job->model;
    uint32_t count = 0;
    for (uint32_t i = 0; i < model->mesh_count; i++) count += job->chosen[model->meshes[i].node];
    *outfit = (sn_outfit){sn_arena_alloc(job->arena, count, sizeof(sn_garment), job->error), 0};
    if (!outfit->garments) return false;
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        const sn_mesh *mesh = &model->meshes[i];
        if (!job->chosen[mesh->node]) continue;
        const sn_skin *skin = mesh->skin == SN_NONE ? outfit_hang(job, mesh->node) : outfit_bind_skin(job, mesh->skin);
        if (!skin) return SN_FAIL_AT(job->error, "mesh '%.200s'", model->nodes[mesh->node].name);
        outfit->garments[outfit->count++] = (sn_garment){mesh, skin};
    }
    return true;
}

bool sn_outfit_fit(const sn_model *model, const sn_skeleton *from, const sn_skeleton *to, const sn_attach_desc *desc,
                   sn_arena *arena, sn_outfit *outfit, sn_error *error) {
    static const sn_attach_desc all = {0};
    outfit_job job = {
        .model = model, .from = from, .to = to, .desc = desc ? desc : &all, .arena = arena, .error = error};
    sn_arena work = {.allocator = arena->allocator};
    bool ok = outfit_prepare(&job, &work) && outfit_dress(&job, outfit);
    sn_arena_free(&work);
    return ok;
}
