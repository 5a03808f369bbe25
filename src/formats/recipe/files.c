/* The files that a recipe names. Each is read once, however many entries and recipes name it. */
#include "formats/recipe/assembly.h"

#include "sinew/assemble.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { DEEPEST_RECIPE = 32 };

/* The folder counts, since the files that a linked file names are found from there. */
typedef struct file_identity {
    dev_t device;
    ino_t file, folder;
} file_identity;

typedef struct sn_recipe_file {
    file_identity identity;
    double scale;
    const sn_scene *scene; /* NULL while it is being read */
    struct sn_recipe_file *previous;
} sn_recipe_file;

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
    *identity = (file_identity){file.st_dev, file.st_ino, folder.st_ino};
    return true;
}

static bool same_file(const file_identity *a, const file_identity *b) {
    return a->device == b->device && a->file == b->file && a->folder == b->folder;
}

static sn_recipe_file *find_file(const sn_recipe_files *files, const file_identity *identity, double scale) {
    sn_recipe_file *file = files->last;
    while (file && !(same_file(&file->identity, identity) && file->scale == scale)) file = file->previous;
    return file;
}

static sn_recipe_file *add_file(sn_recipe_files *files, const file_identity *identity, double scale, sn_error *error) {
    sn_recipe_file *file = sn_scene_alloc(files->owner, 1, sizeof *file, error);
    if (!file) return NULL;
    *file = (sn_recipe_file){*identity, scale, NULL, files->last};
    return files->last = file;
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

/* `scale` is 0 for the file as it is. */
static const sn_scene *open_file(sn_recipe *recipe, const char *path, const file_identity *identity, double scale) {
    sn_recipe_file *file = find_file(recipe->files, identity, scale);
    if (file && !file->scene) sn_error_set(recipe->error, SN_ERROR_INVALID, "%s: the recipe includes itself", path);
    if (file) return file->scene;
    const sn_scene *original = scale > 0 ? open_file(recipe, path, identity, 0) : NULL;
    if (scale > 0 && !original) return NULL;
    file = add_file(recipe->files, identity, scale, recipe->error);
    if (!file) return NULL;
    return file->scene = original ? scale_file(recipe, original, scale) : read_file(recipe, path);
}

const sn_scene *sn_field_file(sn_field path, sn_field scale) {
    sn_recipe *recipe = path.recipe;
    double factor = sn_field_positive(scale, 0);
    char *resolved = resolve_path(path);
    if (!resolved) return NULL;
    file_identity identity = {0};
    const sn_scene *scene =
        identify(resolved, &identity, recipe->error) ? open_file(recipe, resolved, &identity, factor) : NULL;
    if (scene && scene->unitless && recipe->unitless_scale > 0)
        scene = open_file(recipe, resolved, &identity, recipe->unitless_scale);
    sn_field_check(path, scene);
    return scene;
}
