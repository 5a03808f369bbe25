/* The files that a recipe names. Each is read once, however many entries and recipes name it. */
#include "formats/recipe/assembly.h"

#include "sinew/assemble.h"
#include "sinew/build.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { DEEPEST_RECIPE = 32 };

/* The folder counts, since the files that a linked file names are found from there. */
typedef struct file_identity {
    uint64_t device, file, folder;
    double scale; /* 0 for the file as it is */
} file_identity;

sn_field sn_field_path_or_keys(sn_field *entry, const char *const *keys) {
    sn_field path = *entry;
    if (json_is_string(path.json)) {
        entry->json = NULL;
        return path;
    }
    sn_field_keys(*entry, keys);
    return sn_field_get(*entry, "file");
}

/* Backslashes count as slashes, so that a recipe written on Windows works everywhere. */
static char *resolve_path(sn_field field) {
    const char *relative = sn_field_text(field);
    if (!relative || (!relative[0] && !sn_field_fail(field, "the path is empty"))) return NULL;
    const char *recipe = field.recipe->source->path;
    const char *slash = strrchr(recipe, '/');
    size_t folder = slash && relative[0] != '/' ? (size_t)(slash - recipe) + 1 : 0;
    size_t length = strlen(relative);
    char *path = sn_field_alloc(field, folder + length + 1, 1);
    if (!path) return NULL;
    memcpy(path, recipe, folder);
    for (size_t i = 0; i < length; i++) path[folder + i] = (char)(relative[i] == '\\' ? '/' : relative[i]);
    return path;
}

/* Most often the name is in another case, since the recipe was written where that does not matter. */
static bool fail_for_missing_file(char *path, int cause, sn_error *error) {
    enum { MOST_EDITS = 2 };
    char *slash = strrchr(path, '/');
    if (slash) *slash = 0;
    DIR *folder = cause == ENOENT ? opendir(slash ? path : ".") : NULL;
    if (slash) *slash = '/';
    char hint[320] = "";
    size_t fewest = MOST_EDITS + 1;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        size_t edits;
        if (!sn_nearest_name(slash ? slash + 1 : path, &(const char *){entry->d_name}, 1, &edits) || edits >= fewest)
            continue;
        fewest = edits;
        snprintf(hint, sizeof hint, "; did you mean '%.255s'?", entry->d_name);
    }
    if (folder) closedir(folder);
    return SN_FAIL(error, SN_ERROR_IO, "%s: %s%s", path, strerror(cause), hint);
}

static bool identify(char *path, file_identity *identity, sn_error *error) {
    struct stat file;
    struct stat folder = {0};
    if (stat(path, &file) != 0) return fail_for_missing_file(path, errno, error);
    char *slash = strrchr(path, '/');
    if (slash) *slash = 0;
    stat(slash ? path : ".", &folder);
    if (slash) *slash = '/';
    *identity = (file_identity){file.st_dev, file.st_ino, folder.st_ino, 0};
    return true;
}

static sn_recipe_file *add_file(sn_recipe_files *files, file_identity identity, sn_error *error) {
    sn_arena *arena = sn_scene_arena(files->owner);
    const file_identity *key = sn_arena_copy(arena, &identity, 1, sizeof identity, error);
    sn_recipe_file *file = key ? sn_arena_alloc(arena, 1, sizeof *file, error) : NULL;
    sn_recipe_file **items =
        file ? sn_scene_grow(files->owner, (void *)files->items, files->count, sizeof *items, error) : NULL;
    int32_t *place = items ? sn_table_place(&files->known, arena, key, sizeof *key, error) : NULL;
    if (!place) return NULL;
    files->items = items;
    *place = (int32_t)files->count++;
    return items[*place] = file;
}

static const sn_scene *read_file(sn_recipe *recipe, const char *path) {
    sn_recipe_files *files = recipe->files;
    if (files->depth == DEEPEST_RECIPE) {
        sn_error_set(recipe->error, SN_ERROR_LIMIT, "recipes nest more than %d deep", DEEPEST_RECIPE);
        return NULL;
    }
    /* All files count against the one memory limit. */
    sn_import_desc desc = *recipe->source->desc;
    desc.scale = 0;
    desc.allocator = *sn_scene_allocator(files->owner);
    files->depth++;
    sn_scene *scene = sn_import_source(&(sn_source){.path = path, .desc = &desc, .recipe_files = files}, recipe->error);
    files->depth--;
    if (!scene) return NULL;
    sn_scene_adopt(files->owner, scene);
    for (uint32_t i = 0; i < scene->warning_count; i++) sn_scene_warn(files->owner, "%s: %s", path, scene->warnings[i]);
    for (uint32_t i = 0; i < scene->input_count; i++)
        if (!sn_scene_add_input(files->owner, scene->inputs[i], recipe->error)) return NULL;
    return scene;
}

static const sn_scene *scale_file(sn_recipe *recipe, const sn_scene *original, double scale) {
    sn_scene *scene = sn_scene_create(sn_scene_allocator(recipe->files->owner), recipe->error);
    if (!scene) return NULL;
    sn_scene_adopt(recipe->files->owner, scene);
    if (!sn_scene_share(scene, original, recipe->error) || !sn_scene_scale(scene, scale, recipe->error)) return NULL;
    scene->unitless = false;
    return scene;
}

static bool index_file(sn_field place, sn_recipe_file *file) {
    sn_recipe *recipe = place.recipe;
    file->clips = sn_recipe_index_clips(place, file->scene);
    for (uint32_t i = 0; i < file->scene->timeline_count; i++)
        if (!sn_table_add_name(&file->timelines, sn_scene_arena(recipe->scene), file->scene->timelines[i].name,
                               (int32_t)i, recipe->error))
            return false;
    return sn_field_ok(place);
}

static sn_recipe_file *open_file(sn_field place, const char *path, file_identity identity, double scale) {
    sn_recipe *recipe = place.recipe;
    identity.scale = scale;
    int32_t known = sn_table_find(&recipe->files->known, &identity, sizeof identity);
    if (known != SN_NONE) {
        if (recipe->files->items[known]->scene) return recipe->files->items[known];
        sn_error_set(recipe->error, SN_ERROR_INVALID, "%s: the recipe includes itself", path);
        return NULL;
    }
    const sn_recipe_file *original = scale > 0 ? open_file(place, path, identity, 0) : NULL;
    if (scale > 0 && !original) return NULL;
    sn_recipe_file *file = add_file(recipe->files, identity, recipe->error);
    if (!file) return NULL;
    file->scene = original ? scale_file(recipe, original->scene, scale) : read_file(recipe, path);
    return file->scene && index_file(place, file) ? file : NULL;
}

sn_recipe_file *sn_field_file(sn_field path, sn_field scale) {
    sn_recipe *recipe = path.recipe;
    double factor = sn_field_positive(scale, 0);
    char *resolved = resolve_path(path);
    if (!resolved) return NULL;
    file_identity identity = {0};
    sn_recipe_file *file =
        identify(resolved, &identity, recipe->error) ? open_file(path, resolved, identity, factor) : NULL;
    if (file && file->scene->unitless && recipe->unitless_scale > 0)
        file = open_file(path, resolved, identity, recipe->unitless_scale);
    sn_field_check(path, file);
    return file;
}

const sn_clip_desc *sn_recipe_bake_timeline(sn_field place, sn_recipe_file *file, const char *name) {
    int32_t index = sn_table_find_name(&file->timelines, name);
    if (index == SN_NONE) return NULL;
    sn_error *error = place.recipe->error;
    sn_scene *keys = sn_scene_create(sn_scene_allocator(place.recipe->scene), error);
    if (keys) sn_scene_adopt(place.recipe->scene, keys);
    if (keys && !file->pack) file->pack = sn_build_and_open(file->scene, &(sn_build_desc){.exact = true}, NULL, error);
    const sn_clip_desc *clip =
        keys && file->pack ? sn_scene_bake_timeline(keys, sn_pack_timeline(file->pack, (uint32_t)index), error) : NULL;
    sn_field_check(place, clip != NULL);
    return clip;
}

void sn_recipe_close_files(sn_recipe_files *files) {
    for (uint32_t i = 0; i < files->count; i++) sn_pack_close(files->items[i]->pack);
}
