/* What the sections of a recipe are read with.
 *
 * The first failure is kept, with its place. After it every getter gives its fallback, every count is 0 and nothing
 * else is reported, so a section checks sn_field_ok only before it acts on what it read. */
#ifndef SN_FORMATS_RECIPE_RECIPE_H
#define SN_FORMATS_RECIPE_RECIPE_H

#include "clip/clip_names.h"
#include "formats/reader.h"

#include <jansson.h>
#include <math.h>

typedef struct sn_recipe {
    const sn_source *source;
    sn_scene *scene;
    sn_error *error; /* never NULL: pass it to what may fail, and give the outcome to sn_field_check */
    bool failed;
    json_t *root;
    sn_skeleton *skeleton;         /* see sn_recipe_skeleton */
    struct sn_morph_index *morphs; /* of that skeleton, once a track has named one */
    struct sn_recipe_files *files;
    struct sn_recipe_file *model; /* as its file has it, or NULL */
    double unitless_scale;        /* the model's `scale` if its file has no unit; other such files then share it */
} sn_recipe;

/* A value that knows its place in the recipe. Pass and keep it by value. */
typedef struct sn_field {
    sn_recipe *recipe;
    json_t *json;    /* NULL if the key is absent or null */
    json_t *owner;   /* the object or list that holds it */
    const char *key; /* NULL in a list */
    size_t index;
} sn_field;

#define SN_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline bool sn_field_ok(sn_field field) { return !field.recipe->failed; }

/* Whether the value is there, and nothing has failed. */
static inline bool sn_field_given(sn_field field) { return field.json && sn_field_ok(field); }

/* Fails with "<place>: <cause>". Gives false. */
bool sn_field_fail(sn_field field, const char *format, ...) SN_PRINTF(2, 3);

/* If `ok` is false, puts the field's place before what a call left in recipe->error. Gives sn_field_ok. */
bool sn_field_check(sn_field field, bool ok);

void sn_field_warn(sn_field field, const char *format, ...) SN_PRINTF(2, 3);

/* Fails unless the value is absent, or an object with no key outside `keys`. Call it on every object of fixed keys:
 * the schema is tested against these lists. Gives sn_field_given. */
bool sn_field_keys(sn_field object, const char *const *keys);

/* A member that may be absent, and one that must be there. */
sn_field sn_field_get(sn_field object, const char *key);
sn_field sn_field_need(sn_field object, const char *key);

/* The length of a list, and the size of an object whose keys are the user's names. */
uint32_t sn_field_count(sn_field list);
uint32_t sn_field_member_count(sn_field object);

sn_field sn_field_at(sn_field list, size_t index);

/* An object's members as written: for (m = sn_field_first(object); m.key; m = sn_field_next(m)). */
sn_field sn_field_first(sn_field object);
sn_field sn_field_next(sn_field member);

/* Each gives `fallback` for an absent value. Numbers fit in a float. */
bool sn_field_bool(sn_field field, bool fallback);
double sn_field_number(sn_field field, double fallback);
double sn_field_between(sn_field field, double low, double high, double fallback); /* `high` may be INFINITY */
double sn_field_positive(sn_field field, double fallback);
int32_t sn_field_integer(sn_field field, int32_t low, int32_t high, int32_t fallback);
int sn_field_choice(sn_field field, const char *const *words, int fallback); /* an index into `words` */

sn_loop sn_field_loop(sn_field field, sn_loop fallback);
sn_curve sn_field_curve(sn_field field); /* linear if absent */

/* A list of exactly `count` numbers. An absent one leaves `values` alone. */
void sn_field_floats(sn_field field, float *values, size_t count);

/* These last as long as the scene. Text is NULL if absent, and all are NULL after a failure. */
const char *sn_field_text(sn_field field);
const char *sn_field_key(sn_field member);
const char *sn_field_keep(sn_field field, const char *text);
void *sn_field_alloc(sn_field field, size_t count, size_t size);

/* One name or a list of them. NULL if absent. */
const char **sn_field_texts(sn_field field, uint32_t *count);

/* The item behind one of sn_field_texts, for messages. */
sn_field sn_field_text_at(sn_field field, size_t index);

/* The scene's nodes and morphs as they were when this section first asked. NULL after a failure. */
const sn_skeleton *sn_recipe_skeleton(sn_field field);

/* What a name refers to in the scene: an index, or its name as the scene spells it. SN_NONE or NULL if absent. */
int32_t sn_field_node(sn_field field);
const char *sn_field_node_name(sn_field field);

/* The morph that a track's `node` and `target` name. */
int32_t sn_field_morph(sn_field node, sn_field target);

/* Indexes a scene's clips as they are now. After a failure the index is incomplete. */
sn_clip_names sn_recipe_index_clips(sn_field place, const sn_scene *scene);

/* As sn_scene_find_clip, through that index. */
int32_t sn_recipe_find_clip(const sn_scene *scene, const sn_clip_names *names, const char *name, sn_error *error);

/* A node's name, a list of names, or an object of names and weights. NULL if absent. */
const sn_mask_entry *sn_field_mask(sn_field field, uint32_t *count);

/* Reads one top-level key, if it is given. recipe.c lists the sections in the order that they are read. */
typedef void sn_section_fn(sn_field section);

sn_section_fn sn_recipe_model, sn_recipe_nodes, sn_recipe_attach, sn_recipe_clips;
sn_section_fn sn_recipe_bends, sn_recipe_tangents, sn_recipe_timelines, sn_recipe_graphs, sn_recipe_compression;

/* A clip's `retarget` and `mirror`. The first brings a clip on the nodes of `from` onto the scene's, if it is given. */
bool sn_recipe_retarget(sn_field field, const sn_scene *from, sn_clip_desc *clip);
void sn_recipe_mirror(sn_field field, sn_clip_desc *clip);

#endif
