/* Blend shapes. A channel runs from the base mesh at 0% through its in-between shapes to its last one. */
#include "formats/fbx/mesh.h"

#include <stdio.h>

enum { MAX_SHAPES_IN_CHANNEL = 256 };

/* The stops of a channel are its shapes with the base mesh among them. */
static uint32_t base_stop(const fbx_channel *channel) {
    uint32_t stop = 0;
    while (stop < channel->shape_count && channel->shapes[stop].full_at < 0) stop++;
    return stop;
}

static double stop_percent(const fbx_channel *channel, uint32_t base, size_t stop) {
    return stop == base ? 0 : channel->shapes[stop - (stop > base)].full_at;
}

size_t sn_fbx_shape_span(const fbx_channel *channel, double percent) {
    uint32_t base = base_stop(channel);
    size_t span = 0;
    while (span + 1 < channel->shape_count && percent >= stop_percent(channel, base, span + 1)) span++;
    return span;
}

double sn_fbx_shape_weight(const fbx_morph *morph, double percent) {
    const fbx_channel *channel = morph->channel;
    uint32_t base = base_stop(channel);
    size_t span = sn_fbx_shape_span(channel, percent);
    double from = stop_percent(channel, base, span);
    double length = stop_percent(channel, base, span + 1) - from;
    double t = length > 1e-6 ? (percent - from) / length : 1;
    size_t stop = morph->shape + (morph->shape >= base);
    return stop == span + 1 ? t : stop == span ? 1 - t : 0;
}

static fbx_channel *new_channel(fbx_document *document, const fbx_record *record, fbx_text name, size_t room) {
    fbx_channel *channel = sn_fbx_alloc(document, 1, sizeof *channel);
    fbx_shape *shapes = channel ? sn_fbx_alloc(document, room, sizeof *shapes) : NULL;
    if (!shapes) return NULL;
    *channel = (fbx_channel){record, name, .shapes = shapes, .last_morph = SN_NONE};
    return channel;
}

static void insert_shape(fbx_channel *channel, fbx_shape shape) {
    uint32_t place = channel->shape_count++;
    for (; place && channel->shapes[place - 1].full_at > shape.full_at; place--)
        channel->shapes[place] = channel->shapes[place - 1];
    channel->shapes[place] = shape;
}

/* Maya puts the deformer's name first: "blendShape1.Smile". */
static fbx_text without_deformer(fbx_text name, fbx_text deformer) {
    size_t length = deformer.size;
    if (!length || name.size <= length + 1 || name.at[length] != '.' || memcmp(name.at, deformer.at, length) != 0)
        return name;
    return (fbx_text){name.at + length + 1, name.size - length - 1};
}

static bool read_channel(const fbx_mesh *mesh, fbx_object *object, const fbx_object *deformer) {
    static const fbx_field percent = FBX_FIELD("DeformPercent", fbx_channel, percent.rest, 1);
    fbx_document *document = mesh->document;
    size_t count = 0;
    FBX_EACH_MEMBER (document, link, object, FBX_SHAPE) count++;
    if (count > MAX_SHAPES_IN_CHANNEL)
        return FBX_FAIL_AT(document, object->record->name.at, SN_ERROR_LIMIT,
                           "the blend shape has more than the limit of %d in-betweens", MAX_SHAPES_IN_CHANNEL);
    fbx_reals full_at;
    if (!sn_fbx_reals(document, mesh->file->from_blender ? NULL : object->record, "FullWeights", &full_at))
        return false;
    fbx_channel *channel = object->made =
        new_channel(document, object->record, without_deformer(object->name, deformer->name), count);
    if (!channel) return false;
    channel->percent.rest[0] = dclamp(sn_fbx_child_value(document, object->record, "DeformPercent").number, -1e9, 1e9);
    sn_fbx_properties(document, object->record, &percent, 1, channel);
    FBX_EACH_MEMBER (document, link, object, FBX_SHAPE) {
        double stated = channel->shape_count < full_at.count ? full_at.items[channel->shape_count] : 0;
        insert_shape(channel, (fbx_shape){link->member->record, stated != 0 ? stated : 100});
    }
    return true;
}

/* The last shape has the channel's name, and one at 50% is "Smile@50". */
static const char *morph_name(fbx_document *document, const fbx_morph *morph) {
    const char *name = sn_fbx_name(document, morph->channel->name);
    if (!name || morph->shape + 1 == morph->channel->shape_count) return name;
    size_t size = strlen(name) + sizeof "@-2147483648";
    char *longer = sn_scene_alloc(document->scene, size, 1, document->error);
    if (longer) snprintf(longer, size, "%s@%d", name, fbx_integer(round(morph->channel->shapes[morph->shape].full_at)));
    return longer;
}

static bool add_channel_morphs(const fbx_mesh *mesh, fbx_channel *channel) {
    fbx_document *document = mesh->document;
    for (uint32_t shape = 0; shape < channel->shape_count; shape++) {
        size_t index = document->scene->model.morph_count;
        if (index == SN_MAX_MORPHS)
            return FBX_FAIL_AT(document, channel->record->name.at, SN_ERROR_LIMIT, "more than the limit of %d morphs",
                               SN_MAX_MORPHS);
        fbx_morph *morphs =
            sn_reserve(&document->arena.allocator, mesh->file->morphs, index + 1, sizeof *morphs, document->error);
        if (!morphs) return false;
        mesh->file->morphs = morphs;
        morphs[index] = (fbx_morph){channel, shape, channel->last_morph};
        channel->last_morph = (int32_t)index;
        const char *name = morph_name(document, &morphs[index]);
        sn_morph *added = name ? sn_scene_add_morph(document->scene, document->error) : NULL;
        if (!added) return false;
        *added =
            (sn_morph){name, mesh->node->index, (float)sn_fbx_shape_weight(&morphs[index], channel->percent.rest[0])};
    }
    return sn_fbx_spend(document, channel->record, 1);
}

/* Before version 7.2 a mesh holds its shapes, and it or its Model has a property of each one's name. */
static bool read_listed_channels(const fbx_mesh *mesh, fbx_object *owner) {
    fbx_channel **end = &owner->channels;
    FBX_EACH_CHILD (record, mesh->object->record, "Shape") {
        fbx_channel *channel = *end = new_channel(mesh->document, record, sn_fbx_first(mesh->document, record).text, 1);
        if (!channel || !sn_fbx_spend(mesh->document, record, 1)) return false;
        insert_shape(channel, (fbx_shape){record, 100});
        const fbx_field percent = {channel->name, offsetof(fbx_channel, percent.rest), 1};
        sn_fbx_properties(mesh->document, owner->record, &percent, 1, channel);
        end = &channel->next;
    }
    return true;
}

bool sn_fbx_add_morphs(fbx_mesh *mesh) {
    FBX_EACH_MEMBER (mesh->document, deformer, mesh->object, FBX_BLEND_SHAPE) {
        FBX_EACH_MEMBER (mesh->document, link, deformer->member, FBX_SHAPE_CHANNEL) {
            if (!link->member->made && !read_channel(mesh, link->member, deformer->member)) return false;
            if (!add_channel_morphs(mesh, link->member->made)) return false;
        }
        if (!sn_fbx_spend(mesh->document, deformer->member->record, 1)) return false;
    }
    if (sn_fbx_member(mesh->document, mesh->object, FBX_BLEND_SHAPE)) return true;
    fbx_object *owner = mesh->object->kind == FBX_MESH ? mesh->object : mesh->node->object;
    if (!owner->channels && !read_listed_channels(mesh, owner)) return false;
    for (fbx_channel *channel = owner->channels; channel; channel = channel->next)
        if (!add_channel_morphs(mesh, channel)) return false;
    return true;
}

typedef struct shape_offsets {
    fbx_integers points;
    fbx_reals positions, normals;
    fbx_reals percents; /* Blender's vertex group, which masks the shape */
    uint32_t *entries;  /* for each of the mesh's points: its place in the arrays plus 1, or 0 */
} shape_offsets;

static bool read_offsets(const fbx_mesh *mesh, const fbx_morph *morph, shape_offsets *shape) {
    fbx_document *document = mesh->document;
    const fbx_record *record = morph->channel->shapes[morph->shape].record;
    if (!sn_fbx_integers(document, record, "Indexes", &shape->points) ||
        !sn_fbx_reals(document, record, "Vertices", &shape->positions) ||
        !sn_fbx_reals(document, record, "Normals", &shape->normals) ||
        !sn_fbx_reals(document, mesh->file->from_blender ? morph->channel->record : NULL, "FullWeights",
                      &shape->percents))
        return false;
    if (shape->positions.count / 3 < shape->points.count)
        return FBX_INVALID(document, record, "the shape has %u vertices but %u offsets", shape->points.count,
                           shape->positions.count / 3);
    bool bends_normals = false;
    for (uint32_t i = 0; i < shape->normals.count && !bends_normals; i++) bends_normals = shape->normals.items[i] != 0;
    if (!bends_normals || shape->normals.count / 3 < shape->points.count) shape->normals.count = 0;
    if (shape->percents.count != shape->points.count) shape->percents.count = 0;
    return sn_fbx_spend(document, record, mesh->corner_count / 16);
}

static void mark_entries(const fbx_mesh *mesh, const shape_offsets *shape, bool set) {
    for (uint32_t i = 0; i < shape->points.count; i++)
        if ((uint32_t)shape->points.items[i] < mesh->point_count)
            shape->entries[shape->points.items[i]] = set ? i + 1 : 0;
}

static bool make_target(const fbx_mesh *mesh, const fbx_piece *piece, const shape_offsets *shape,
                        sn_morph_target *target) {
    fbx_document *document = mesh->document;
    size_t count = 0;
    for (uint32_t i = 0; i < piece->geometry.vertex_count; i++) count += shape->entries[piece->points[i]] != 0;
    bool has_normals = shape->normals.count && piece->geometry.normals;
    uint32_t *vertices = sn_scene_alloc(document->scene, count, sizeof *vertices, document->error);
    float *positions =
        vertices ? sn_scene_alloc(document->scene, count, (has_normals ? 6 : 3) * sizeof(float), document->error)
                 : NULL;
    if (!positions) return false;
    float *normals = has_normals ? positions + 3 * count : NULL;
    *target = (sn_morph_target){(uint32_t)count, vertices, positions, normals, NULL};
    sn_dmat4 normal_matrix = sn_fbx_normal_matrix(mesh);
    for (size_t vertex = 0, out = 0; out < count; vertex++) {
        size_t entry = shape->entries[piece->points[vertex]];
        if (!entry--) continue;
        double share = shape->percents.count ? shape->percents.items[entry] / 100 : 1;
        sn_dvec3 offset = dvec3_scale(dvec3_load(shape->positions.items + 3 * entry), share);
        vec3_store(dvec3_narrow(dmat4_direction(&mesh->to_scene, offset)), positions + 3 * out);
        if (normals)
            vec3_store(dvec3_narrow(dmat4_direction(&normal_matrix, dvec3_load(shape->normals.items + 3 * entry))),
                       normals + 3 * out);
        vertices[out++] = (uint32_t)vertex;
    }
    return true;
}

bool sn_fbx_add_targets(fbx_mesh *mesh, uint32_t first_morph) {
    fbx_document *document = mesh->document;
    size_t count = document->scene->model.morph_count - first_morph;
    if (!count) return true;
    if (!sn_fbx_spend(document, mesh->object->record, 16ULL * count * mesh->piece_count)) return false;
    sn_morph_target *targets =
        sn_scene_alloc(document->scene, mesh->piece_count, count * sizeof *targets, document->error);
    shape_offsets shape = {.entries = targets ? sn_fbx_scratch(document, mesh->point_count, sizeof(uint32_t)) : NULL};
    if (!shape.entries) return false;
    for (size_t i = 0; i < count; i++) {
        if (!read_offsets(mesh, &mesh->file->morphs[first_morph + i], &shape)) return false;
        mark_entries(mesh, &shape, true);
        for (size_t p = 0; p < mesh->piece_count; p++)
            if (!make_target(mesh, &mesh->pieces[p], &shape, &targets[p * count + i])) return false;
        mark_entries(mesh, &shape, false);
    }
    for (size_t p = 0; p < mesh->piece_count; p++) {
        mesh->pieces[p].geometry.morph_count = (uint32_t)count;
        mesh->pieces[p].geometry.morphs = targets + p * count;
    }
    return true;
}
