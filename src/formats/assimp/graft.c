#include "formats/assimp/graft.h"

#include "base/algebra.h"

typedef struct collada_instance {
    const struct aiNode *node;
    uint32_t morph;
} collada_instance;

static void *allocate(const collada_graft *graft, size_t count, size_t size) {
    return sn_scene_alloc(graft->file->morphs.scene, count, size, graft->file->morphs.error);
}

/* Takes off the colours that number the mesh's positions, if it has them. */
static const struct aiColor4D *take_numbers(struct aiMesh *mesh, uint32_t morph_count) {
    for (size_t set = AI_MAX_NUMBER_OF_COLOR_SETS; mesh->mNumVertices && set-- > 0;) {
        const struct aiColor4D *numbers = mesh->mColors[set];
        if (!numbers || numbers->b != COLLADA_POSITION_MARK || !(numbers->g >= 0 && numbers->g < (float)morph_count))
            continue;
        mesh->mColors[set] = NULL;
        return numbers;
    }
    return NULL;
}

static bool add_targets(const collada_graft *graft, struct aiMesh *mesh, const struct aiColor4D *numbers) {
    const collada_morph *morph = &graft->file->morphs.items[(size_t)numbers->g];
    mesh->mAnimMeshes = allocate(graft, morph->target_count, sizeof(struct aiAnimMesh *));
    if (!mesh->mAnimMeshes) return false;
    mesh->mNumAnimMeshes = morph->target_count;
    mesh->mMethod = aiMorphingMethod_MORPH_RELATIVE;
    for (uint32_t i = 0; i < morph->target_count; i++) {
        const collada_target *target = &morph->targets[i];
        struct aiAnimMesh *shape = mesh->mAnimMeshes[i] = allocate(graft, 1, sizeof *shape);
        struct aiVector3D *offsets = shape ? allocate(graft, mesh->mNumVertices, sizeof *offsets) : NULL;
        if (!offsets) return false;
        *shape =
            (struct aiAnimMesh){.mVertices = offsets, .mNumVertices = mesh->mNumVertices, .mWeight = target->weight};
        snprintf(shape->mName.data, sizeof shape->mName.data, "%s", target->name);
        for (size_t vertex = 0; target->offsets && vertex < mesh->mNumVertices; vertex++) {
            if (!(numbers[vertex].r >= 0 && numbers[vertex].r < (float)morph->position_count)) continue;
            sn_vec3 offset = vec3_load(target->offsets + 3 * (size_t)numbers[vertex].r);
            offsets[vertex] = (struct aiVector3D){offset.x, offset.y, offset.z};
        }
    }
    return true;
}

static bool find_instances(collada_graft *graft, const struct aiNode *node) {
    const collada_morphs *morphs = &graft->file->morphs;
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        if (node->mMeshes[i] >= graft->whole->mNumMeshes || graft->mesh_morphs[node->mMeshes[i]] == SN_NONE) continue;
        graft->instances = sn_scene_grow(morphs->scene, graft->instances, graft->instance_count,
                                         sizeof(collada_instance), morphs->error);
        if (!graft->instances) return false;
        graft->instances[graft->instance_count++] =
            (collada_instance){node, (uint32_t)graft->mesh_morphs[node->mMeshes[i]]};
        break;
    }
    for (unsigned i = 0; i < node->mNumChildren; i++)
        if (node->mChildren[i] && !find_instances(graft, node->mChildren[i])) return false;
    return true;
}

static bool clip_has(const collada_file *file, const collada_clip *clip, long place) {
    for (size_t i = 0; clip && i < json_array_size(clip->animations); i++) {
        json_int_t from;
        json_int_t to;
        if (sn_collada_range(file, clip, i, &from, &to) && from <= place && place < to) return true;
    }
    return !clip;
}

/* A curve that steps gets a key on either side of each jump. */
static struct aiMeshMorphAnim *make_channel(const collada_graft *graft, const collada_curve *curve, double rate) {
    unsigned count = curve->steps ? 2 * curve->times.count - 1 : curve->times.count;
    struct aiMeshMorphAnim *channel = allocate(graft, 1, sizeof *channel);
    struct aiMeshMorphKey *keys = allocate(graft, count, sizeof *keys);
    double *weights = allocate(graft, count, sizeof *weights);
    if (!channel || !keys || !weights) return NULL;
    for (unsigned i = 0; i < count; i++) {
        weights[i] = curve->weights[(curve->steps ? i / 2 : i) * curve->stride];
        keys[i] = (struct aiMeshMorphKey){curve->times.values[curve->steps ? (i + 1) / 2 : i] * rate,
                                          (unsigned *)&curve->target, &weights[i], 1};
    }
    channel->mKeys = keys;
    channel->mNumKeys = count;
    return channel;
}

bool sn_collada_animation(const collada_graft *graft, const struct aiScene *part, const collada_clip *clip,
                          struct aiAnimation *animation) {
    const collada_morphs *morphs = &graft->file->morphs;
    *animation = part->mNumAnimations ? *part->mAnimations[0] : (struct aiAnimation){.mTicksPerSecond = 1000};
    struct aiMeshMorphAnim **channels = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < morphs->curve_count; i++) {
        const collada_curve *curve = &morphs->curves[i];
        for (uint32_t j = clip_has(graft->file, clip, curve->place) ? graft->instance_count : 0; j-- > 0;) {
            if (graft->instances[j].morph != curve->morph) continue;
            channels = sn_scene_grow(morphs->scene, channels, count, sizeof(struct aiMeshMorphAnim *), morphs->error);
            if (!channels || !(channels[count] = make_channel(graft, curve, animation->mTicksPerSecond))) return false;
            channels[count++]->mName = graft->instances[j].node->mName;
        }
    }
    animation->mMorphMeshChannels = channels;
    animation->mNumMorphMeshChannels = count;
    return true;
}

bool sn_collada_graft(const collada_file *file, const struct aiScene *whole, collada_graft *graft) {
    struct aiScene *scene = (struct aiScene *)whole;
    *graft = (collada_graft){.file = file, .whole = scene};
    graft->mesh_morphs = allocate(graft, scene->mNumMeshes, sizeof *graft->mesh_morphs);
    struct aiAnimation **first = allocate(graft, 1, sizeof(struct aiAnimation *));
    if (!graft->mesh_morphs || !first || !(*first = allocate(graft, 1, sizeof **first))) return false;
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        const struct aiColor4D *numbers = take_numbers(scene->mMeshes[i], file->morphs.count);
        graft->mesh_morphs[i] = numbers ? (int32_t)numbers->g : SN_NONE;
        if (numbers && !add_targets(graft, scene->mMeshes[i], numbers)) return false;
    }
    if (!find_instances(graft, scene->mRootNode) || !sn_collada_animation(graft, scene, NULL, *first)) return false;
    if (!(*first)->mNumMorphMeshChannels) return true;
    if (!scene->mNumAnimations) scene->mAnimations = first;
    scene->mAnimations[0] = *first;
    scene->mNumAnimations += !scene->mNumAnimations;
    return true;
}
