/* What the sections that take from other files share. */
#ifndef SN_FORMATS_RECIPE_ASSEMBLY_H
#define SN_FORMATS_RECIPE_ASSEMBLY_H

#include "formats/recipe/recipe.h"

/* A source, pack or recipe that a path names. It is shared by all that name it, and lasts as long as their scenes. */
typedef struct sn_recipe_file {
    const sn_scene *scene; /* NULL while it is being read */
    sn_clip_names clips;
    sn_table timelines;
    sn_pack *pack; /* once a timeline of it has been baked */
} sn_recipe_file;

/* The files that a recipe and the recipes below it name. */
typedef struct sn_recipe_files {
    sn_scene *owner; /* the outermost recipe's scene, which adopts all the others */
    sn_recipe_file **items;
    uint32_t count;
    sn_table known; /* by identity and scale */
    uint32_t depth;
} sn_recipe_files;

/* With its lengths multiplied by `scale` unless that is absent. NULL if the path is absent. */
sn_recipe_file *sn_field_file(sn_field path, sn_field scale);

/* One of the file's timelines as keys on its nodes. NULL if there is none of that name, or after a failure. */
const sn_clip_desc *sn_recipe_bake_timeline(sn_field place, sn_recipe_file *file, const char *name);

void sn_recipe_close_files(sn_recipe_files *files);

/* For an entry that is an object of `keys`, or just the path that its "file" would be. Gives the path's field. A bare
 * path leaves `entry` absent, so that its other keys read as their defaults. */
sn_field sn_field_path_or_keys(sn_field *entry, const char *const *keys);

/* After adding nodes. */
void sn_recipe_forget_skeleton(sn_recipe *recipe);

sn_section_fn sn_recipe_remove_own, sn_recipe_remove_attached;

/* Indexed by sn_channel. */
extern const char *const sn_channel_words[];

/* Lays a clip's `tracks` over the clip. */
void sn_recipe_tracks(sn_field tracks, sn_clip_desc *clip);

/* `source` is on the nodes of `from`, and `bound` is what binding it by name made of it. */
void sn_recipe_warn_of_mismatch(sn_field place, const sn_skeleton *from, const sn_clip_desc *source,
                                const sn_clip_desc *bound);

#endif
