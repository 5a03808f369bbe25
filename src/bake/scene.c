#include "bake/scene.h"

#include "base/algebra.h"
#include "base/table.h"
#include "deform/model.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WARNINGS = 100 };

/* The public part comes first, so that one pointer serves as both. */
typedef struct scene_store {
    sn_scene scene;
    sn_allocator given;
    sn_arena arena; /* its allocator counts, then calls `given` */
    size_t held, limit;
    bool passed_limit;
    sn_table inputs;
    void **owned;
    size_t owned_count;
    struct scene_store *adopted, *next_adopted;
    struct grown_array {
        void *items;
        uint32_t capacity;
    } grown[32]; /* the arrays that sn_scene_grow made and that have room left, most recent first */
} scene_store;

static scene_store *store_of(const sn_scene *scene) { return (scene_store *)scene; }

static void *counted_allocate(void *user, size_t size) {
    scene_store *store = user;
    if (store->held > store->limit || size > store->limit - store->held) {
        store->passed_limit = true;
        return NULL;
    }
    void *memory = store->given.allocate ? store->given.allocate(store->given.user, size) : malloc(size);
    if (memory) store->held += size;
    return memory;
}

static void counted_release(void *user, void *memory, size_t size) {
    scene_store *store = user;
    store->held -= size;
    if (store->given.allocate)
        store->given.release(store->given.user, memory, size);
    else
        free(memory);
}

sn_scene *sn_scene_create(const sn_allocator *allocator, sn_error *error) {
    scene_store *store = sn_alloc(allocator, 1, sizeof *store, error);
    if (!store) return NULL;
    if (allocator) store->given = *allocator;
    store->arena.allocator = (sn_allocator){counted_allocate, counted_release, store};
    store->limit = SIZE_MAX;
    return &store->scene;
}

void sn_scene_destroy(sn_scene *scene) {
    if (!scene) return;
    scene_store *store = store_of(scene);
    /* An adopted scene may have been made with this one's allocator. */
    for (scene_store *other = store->adopted, *next; other; other = next) {
        next = other->next_adopted;
        sn_scene_destroy(&other->scene);
    }
    for (size_t i = 0; i < store->owned_count; i++) sn_free(store->owned[i]);
    sn_free((void *)store->owned);
    sn_arena_free(&store->arena);
    sn_free(store);
}

void sn_scene_adopt(sn_scene *scene, sn_scene *other) {
    store_of(other)->next_adopted = store_of(scene)->adopted;
    store_of(scene)->adopted = store_of(other);
}

const sn_allocator *sn_scene_allocator(const sn_scene *scene) { return &store_of(scene)->arena.allocator; }
const sn_allocator *sn_scene_given_allocator(const sn_scene *scene) { return &store_of(scene)->given; }
sn_arena *sn_scene_arena(sn_scene *scene) { return &store_of(scene)->arena; }
void sn_scene_set_memory_limit(sn_scene *scene, size_t bytes) { store_of(scene)->limit = bytes; }
bool sn_scene_passed_memory_limit(const sn_scene *scene) { return store_of(scene)->passed_limit; }

void *sn_scene_alloc(sn_scene *scene, size_t count, size_t size, sn_error *error) {
    return sn_arena_alloc(sn_scene_arena(scene), count, size, error);
}

const char *sn_scene_text(sn_scene *scene, const char *text, size_t length, sn_error *error) {
    return sn_arena_text(sn_scene_arena(scene), text, length, error);
}

bool sn_scene_own(sn_scene *scene, void *block, sn_error *error) {
    scene_store *store = store_of(scene);
    void **owned =
        sn_reserve(sn_scene_allocator(scene), (void *)store->owned, store->owned_count + 1, sizeof *owned, error);
    if (!owned) {
        sn_free(block);
        return false;
    }
    store->owned = owned;
    owned[store->owned_count++] = block;
    return true;
}

/* Users may point the scene at arrays of their own, so only one that is on record is known to have room. */
void *sn_scene_grow(sn_scene *scene, void *items, uint32_t count, size_t size, sn_error *error) {
    if (count == 0) items = NULL; /* an empty array may have the address of the one after it */
    struct grown_array *grown = store_of(scene)->grown;
    size_t slot = 0;
    while (slot + 1 < SN_COUNT_OF(store_of(scene)->grown) && (!items || grown[slot].items != items)) slot++;
    struct grown_array array = grown[slot];
    if (array.items != items || count >= array.capacity || !items) {
        if (count > INT32_MAX / 2) {
            sn_error_set(error, SN_ERROR_LIMIT, "too many items");
            return NULL;
        }
        array.capacity = 2 * count + 4;
        array.items = sn_scene_alloc(scene, array.capacity, size, error);
        if (!array.items) return NULL;
        if (items) memcpy(array.items, items, count * size);
    }
    memmove(grown + 1, grown, slot * sizeof *grown);
    grown[0] = array;
    memset((uint8_t *)array.items + count * size, 0, size);
    return array.items;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_ADD(function, type, items, count, ...)                                                                  \
    type *function(sn_scene *scene, sn_error *error) {                                                                 \
        type *grown = sn_scene_grow(scene, scene->items, scene->count, sizeof(type), error);                           \
        if (!grown) return NULL;                                                                                       \
        scene->items = grown;                                                                                          \
        grown[scene->count] = (type){__VA_ARGS__};                                                                     \
        return &grown[scene->count++];                                                                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_ADD(sn_scene_add_node, sn_node, model.nodes, model.node_count, "", SN_NONE, transform_identity(), SN_NONE)
DEFINE_ADD(sn_scene_add_morph, sn_morph, model.morphs, model.morph_count, .name = "", .node = SN_NONE)
DEFINE_ADD(sn_scene_add_skin, sn_skin, model.skins, model.skin_count, .name = "")
DEFINE_ADD(sn_scene_add_geometry, sn_geometry, model.geometries, model.geometry_count, .topology = SN_TRIANGLES)
DEFINE_ADD(sn_scene_add_mesh, sn_mesh, model.meshes, model.mesh_count, SN_NONE, 0, SN_NONE, SN_NONE, SN_NONE, SN_NONE)
DEFINE_ADD(sn_scene_add_material, sn_material, model.materials, model.material_count, .name = "", .color = {1, 1, 1, 1},
           .texture = SN_NONE, .alpha_cutoff = 0.5F)
DEFINE_ADD(sn_scene_add_texture, sn_texture, model.textures, model.texture_count, .name = "")
DEFINE_ADD(sn_scene_add_clip, sn_clip_desc, clips, clip_count, .name = "")
DEFINE_ADD(sn_scene_add_timeline, sn_timeline_desc, timelines, timeline_count, .name = "")
DEFINE_ADD(sn_scene_add_graph, sn_graph_desc, graphs, graph_count, .name = "")

static bool add_text(sn_scene *scene, const char ***list, uint32_t *count, const char *text, sn_error *error) {
    const char *copy = sn_scene_text(scene, text, strlen(text), error);
    const char **grown = copy ? sn_scene_grow(scene, (void *)*list, *count, sizeof *grown, error) : NULL;
    if (!grown) return false;
    *list = grown;
    grown[(*count)++] = copy;
    return true;
}

bool sn_scene_takes_warnings(const sn_scene *scene) { return scene->warning_count < MOST_WARNINGS; }

void sn_scene_warn(sn_scene *scene, const char *format, ...) {
    if (!sn_scene_takes_warnings(scene)) return;
    char text[sizeof(sn_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (uint32_t i = 0; i < scene->warning_count; i++)
        if (strcmp(scene->warnings[i], text) == 0) return;
    add_text(scene, &scene->warnings, &scene->warning_count, text, NULL);
}

bool sn_scene_add_input(sn_scene *scene, const char *path, sn_error *error) {
    sn_table *known = &store_of(scene)->inputs;
    if (sn_table_find_name(known, path) != SN_NONE) return true;
    int32_t index = (int32_t)scene->input_count;
    return add_text(scene, &scene->inputs, &scene->input_count, path, error) &&
           sn_table_add_name(known, sn_scene_arena(scene), scene->inputs[index], index, error);
}

sn_skeleton *sn_scene_skeleton(const sn_scene *scene, sn_error *error) {
    return sn_model_skeleton(&scene->model, SN_SIMD_BEST, sn_scene_given_allocator(scene), error);
}
