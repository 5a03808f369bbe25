/* A file's JSON as a read-only tree. Most of the work of reading glTF is parsing it, so simdjson does that.
 * Asking NULL, or a value of another type, gives NULL or 0. */
#ifndef SN_FORMATS_GLTF_TREE_H
#define SN_FORMATS_GLTF_TREE_H

#ifdef __cplusplus
extern "C" {
#endif

#include "base/memory.h"

typedef enum gltf_type { GLTF_NULL, GLTF_BOOLEAN, GLTF_NUMBER, GLTF_STRING, GLTF_ARRAY, GLTF_OBJECT } gltf_type;

typedef struct gltf_value {
    const char *key; /* in an object */
    gltf_type type;
    uint32_t size; /* bytes of text, items or fields; 1 for true */
    union {
        double number;
        const char *text;
        const struct gltf_value *items;
    };
} gltf_value;

typedef struct gltf_tree {
    gltf_value root;
    void *document; /* holds the text */
} gltf_tree;

/* Values come from `arena`. The status says only what kind of failure it was. Free the tree either way. */
sn_status sn_gltf_tree_parse(gltf_tree *tree, const uint8_t *text, size_t size, bool padded, sn_arena *arena);
void sn_gltf_tree_free(gltf_tree *tree);

/* `padded` text may be read this far past its end. */
enum { GLTF_TREE_PADDING = 64 };

static inline bool value_is(const gltf_value *value, gltf_type type) { return value && value->type == type; }
static inline bool value_is_true(const gltf_value *value) { return value_is(value, GLTF_BOOLEAN) && value->size; }
static inline double value_number(const gltf_value *value) { return value_is(value, GLTF_NUMBER) ? value->number : 0; }
static inline const char *value_text(const gltf_value *value) {
    return value_is(value, GLTF_STRING) ? value->text : NULL;
}
static inline uint32_t value_count(const gltf_value *array) { return value_is(array, GLTF_ARRAY) ? array->size : 0; }

static inline const gltf_value *value_at(const gltf_value *array, size_t index) {
    return index < value_count(array) ? array->items + index : NULL;
}

#ifdef __cplusplus
}
#endif
#endif
