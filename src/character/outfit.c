#include "character/outfit.h"

#include "base/algebra.h"
#include "base/error.h"
#include "base/table.h"
#include "rig/match.h"
#include "rig/rig.h"

/* The arrays are indexed as in the model. */
typedef struct outfit_job {
    const sn_model *model;
    const sn_skeleton *from, *to;
    const sn_attach_desc *desc;
    sn_arena *arena;
    sn_error *error;
    bool *chosen;                       /* nodes whose meshes are taken */
    bool *props;                        /* nodes that carry a rigid mesh and are no joint */
    bool *joints;                       /* nodes that are a joint of any skin */
    uint8_t *needed;                    /* nodes that need a pair */
    int32_t *pairs;                     /* nodes of `to` */
    int32_t *anchors;                   /* what each node hangs on */
    sn_dmat4 *on_anchor, *on_prop_root; /* each node at rest, in the space of those */
    const sn_garment **skin_users;      /* the first garment of each skin */
    int32_t holder;                     /* desc->node in `to` */
    int32_t prop_root;                  /* what stands in for the holder in the model */
} outfit_job;

static const char *outfit_mesh_name(const sn_model *model, uint32_t mesh) {
    return model->nodes[model->meshes[mesh].node].name;
}

bool sn_model_mark_meshes(const sn_model *model, const char *const *names, uint32_t count, bool *nodes, sn_arena *work,
                          sn_error *error) {
    sn_table wanted = {0};
    bool *found = sn_arena_alloc(work, count, sizeof *found, error);
    if (!found) return false;
    for (uint32_t i = 0; i < count; i++)
        if (!sn_table_add_name(&wanted, work, names[i], (int32_t)i, error)) return false;
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        int32_t name = sn_table_find_name(&wanted, outfit_mesh_name(model, i));
        if (name != SN_NONE) found[name] = nodes[model->meshes[i].node] = true;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (found[sn_table_find_name(&wanted, names[i])]) continue;
        sn_nearest nearest = {.wanted = names[i] ? names[i] : ""};
        for (uint32_t mesh = 0; error && mesh < model->mesh_count; mesh++)
            sn_nearest_offer(&nearest, outfit_mesh_name(model, mesh));
        return sn_nearest_fail(&nearest, "mesh", error);
    }
    return true;
}

bool sn_find_morph_leaders(const sn_skeleton *skeleton, const sn_morph *morphs, uint32_t count, int32_t *leaders,
                           sn_error *error) {
    sn_arena work = {.allocator = *sn_skeleton_allocator(skeleton)};
    sn_table named = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && count && i < skeleton->morph_count; i++)
        if (skeleton->morphs[i].name[0])
            ok = sn_table_add_name(&named, &work, skeleton->morphs[i].name, (int32_t)i, error);
    for (uint32_t i = 0; i < count; i++) leaders[i] = sn_table_find_name(&named, morphs[i].name);
    sn_arena_free(&work);
    return ok;
}

static int32_t outfit_parent(const outfit_job *job, int32_t node) { return job->from->nodes[node].parent; }

/* A rigid mesh hangs on its parent, unless that is a prop that comes along or a group with no name to go by. */
static void outfit_find_anchors(const outfit_job *job) {
    for (uint32_t i = 0; i < job->from->node_count; i++) {
        int32_t node = job->from->order[i];
        int32_t parent = outfit_parent(job, node);
        bool passed = parent != SN_NONE && !job->joints[parent] &&
                      ((job->chosen[parent] && job->props[parent]) || !job->from->nodes[parent].name[0]);
        job->anchors[node] = passed ? job->anchors[parent] : parent;
    }
}

static void outfit_find_placements(const outfit_job *job) {
    for (uint32_t i = 0; i < job->from->node_count; i++) {
        int32_t node = job->from->order[i];
        int32_t parent = outfit_parent(job, node);
        sn_dmat4 local = dmat4_from_transform(transform_widen(job->from->nodes[node].rest));
        job->on_anchor[node] = parent == job->anchors[node] ? local : dmat4_mul(&job->on_anchor[parent], &local);
        job->on_prop_root[node] = node == job->prop_root ? dmat4_identity()
                                  : parent == SN_NONE    ? local
                                                         : dmat4_mul(&job->on_prop_root[parent], &local);
    }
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

static bool outfit_choose(outfit_job *job, sn_arena *work) {
    const sn_model *model = job->model;
    if (!model->mesh_count) return SN_FAIL(job->error, SN_ERROR_INVALID, "there is no mesh to attach");
    if (!sn_model_mark_meshes(model, job->desc->meshes, job->desc->mesh_count, job->chosen, work, job->error))
        return false;
    for (uint32_t i = 0; i < model->skin_count; i++)
        for (uint32_t j = 0; j < model->skins[i].joint_count; j++) job->joints[model->skins[i].joints[j]] = true;
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        const sn_mesh *mesh = &model->meshes[i];
        job->chosen[mesh->node] |= !job->desc->mesh_count;
        job->props[mesh->node] |= mesh->skin == SN_NONE && !job->joints[mesh->node];
    }
    outfit_find_anchors(job);
    bool *skins = sn_arena_alloc(work, model->skin_count, sizeof *skins, job->error);
    if (!skins) return false;
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        const sn_mesh *mesh = &model->meshes[i];
        if (!job->chosen[mesh->node]) continue;
        if (mesh->skin != SN_NONE)
            skins[mesh->skin] = true;
        else if (job->anchors[mesh->node] != SN_NONE)
            job->needed[job->anchors[mesh->node]] = true;
    }
    for (uint32_t i = 0; i < model->skin_count; i++)
        for (uint32_t j = 0; skins[i] && j < model->skins[i].joint_count; j++)
            job->needed[model->skins[i].joints[j]] = true;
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
    sn_skin *skin = sn_arena_copy(job->arena, &job->model->skins[index], 1, sizeof *skin, job->error);
    uint16_t *joints = skin ? sn_arena_alloc(job->arena, skin->joint_count, sizeof *joints, job->error) : NULL;
    if (!joints) return NULL;
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        int32_t pair = job->pairs[skin->joints[i]];
        if (pair == SN_NONE && !outfit_fail_unpaired(job, skin->joints[i], "joint")) return NULL;
        joints[i] = (uint16_t)pair;
    }
    skin->joints = joints;
    return skin;
}

static const sn_skin *outfit_hang(const outfit_job *job, int32_t node) {
    int32_t anchor = job->anchors[node];
    sn_dmat4 placement = job->on_anchor[node];
    int32_t holder = job->holder;
    if (holder != SN_NONE) {
        if (job->props[node] && !outfit_is_joint(job, anchor)) placement = job->on_prop_root[node];
    } else if (job->from == job->to) {
        holder = node;
        placement = dmat4_identity();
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
    sn_mat4 narrow = dmat4_narrow(&placement);
    hung->placement = job->desc->offset ? mat4_mul(job->desc->offset, &narrow) : narrow;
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
    job->anchors = sn_arena_alloc(work, count, sizeof *job->anchors, job->error);
    job->on_anchor = sn_arena_alloc_raw(work, count, 2 * sizeof(sn_dmat4), job->error);
    job->skin_users = sn_arena_alloc(work, job->model->skin_count, sizeof *job->skin_users, job->error);
    uint32_t *below = sn_arena_alloc(work, count, sizeof *below, job->error);
    if (!job->chosen || !job->needed || !job->pairs || !job->anchors || !job->on_anchor || !job->skin_users || !below)
        return false;
    job->props = job->chosen + count;
    job->joints = job->props + count;
    job->on_prop_root = job->on_anchor + count;
    if (!outfit_choose(job, work) || !sn_match_nodes(job->from, job->to, job->needed, job->pairs, job->error))
        return false;
    job->prop_root = outfit_find_prop_root(job, below);
    outfit_find_placements(job);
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
        sn_garment *garment = &outfit->garments[outfit->count];
        if (mesh->skin == SN_NONE) {
            *garment = (sn_garment){mesh, outfit_hang(job, mesh->node), outfit->count};
        } else if (job->skin_users[mesh->skin]) {
            *garment = *job->skin_users[mesh->skin];
            garment->mesh = mesh;
        } else {
            *garment = (sn_garment){mesh, outfit_bind_skin(job, mesh->skin), outfit->count};
            job->skin_users[mesh->skin] = garment;
        }
        if (!garment->skin) return SN_FAIL_AT(job->error, "mesh '%.200s'", outfit_mesh_name(model, i));
        outfit->count++;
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
