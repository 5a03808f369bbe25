/* Writes small FBX files for tests: as ASCII, and from that as binary. */
#ifndef TEST_FBX_DRAFT_H
#define TEST_FBX_DRAFT_H

#include "base/error.h"
#include "sinew/import.h"
#include "support/support.h"

typedef struct draft_text {
    char bytes[1 << 16];
    size_t size;
} draft_text;

typedef struct fbx_draft {
    const char *settings; /* properties; without any, the unit is the metre */
    draft_text objects, connections;
    int last_id;
} fbx_draft;

typedef enum draft_form {
    DRAFT_ASCII,
    DRAFT_BINARY_7400,
    DRAFT_BINARY_7700,
    DRAFT_BIG_ENDIAN,
    DRAFT_FORM_COUNT
} draft_form;

#define P(name, values) "P: \"" name "\", \"\", \"\", \"\"," values "\n"
#define PROPERTIES(list) "Properties70: {\n" list "}\n"
#define ARRAY(name, values) name ": *0 {\na: " values "\n}\n"
#define IDENTITY "1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1"

void draft_print(draft_text *text, const char *format, ...) SN_PRINTF(2, 3);

/* Adds an object and connects it to `owner`, where 0 is the scene. Gives its id. */
int draft_object(fbx_draft *draft, const char *class_name, const char *name, const char *subtype, int owner,
                 const char *body);
int draft_model(fbx_draft *draft, const char *name, int parent, const char *properties);
void draft_connect(fbx_draft *draft, int member, int owner, const char *property);

/* Adds a take from `start` to `stop` seconds, and gives its base layer. The take's own id is one less. */
int draft_take(fbx_draft *draft, const char *name, double start, double stop);

typedef struct draft_key {
    double time, value;
    uint32_t flags; /* 0 is linear */
    float slopes[2];
    uint32_t weights; /* as stored */
} draft_key;

enum { KEY_CONSTANT = 0x2, KEY_CONSTANT_NEXT = 0x102, KEY_AUTO = 0x108, KEY_USER = 0x408, KEY_WEIGHTED = 0x3000408 };

#define KEYS(...) (const draft_key[]){__VA_ARGS__}, sizeof((const draft_key[]){__VA_ARGS__}) / sizeof(draft_key)
#define KEY(at, is)                                                                                                    \
    { .time = (at), .value = (is) }

/* Gives a curve node, for curves to be added to. `part` is such as "d|X", and `more` are further records. */
int draft_animate(fbx_draft *draft, int layer, int target, const char *property);
void draft_curve(fbx_draft *draft, int curve_node, const char *part, const draft_key *keys, size_t count,
                 const char *more);

void draft_write(const fbx_draft *draft, draft_form form, draft_text *file);
void draft_to_binary(const char *ascii, uint32_t version, bool big_endian, draft_text *file);

/* Fails the test if the file does not open. */
sn_scene *draft_import(const fbx_draft *draft, draft_form form);
sn_scene *import_or_fail(const void *bytes, size_t size, const char *path);

/* Checks that the file is refused, with a message that holds both parts. */
void assert_import_refused(const void *bytes, size_t size, const char *path, const char *place, const char *cause);

/* Imports every beginning of a file, and the file with each byte changed, and with each allocation failing. Gives how
 * many beginnings opened. */
size_t import_damaged(const void *bytes, size_t size, const char *path);

/* In a scene's first clip, or at rest if it has none. */
sn_dmat4 scene_matrix(const sn_scene *scene, const char *node, double seconds);
sn_vec3 scene_position(const sn_scene *scene, const char *node, double seconds);

#endif
