/* The objects of an FBX file, their properties, and the connections between them. */
#ifndef SN_FORMATS_FBX_OBJECTS_H
#define SN_FORMATS_FBX_OBJECTS_H

#include "formats/fbx/document.h"

typedef enum fbx_kind {
    FBX_OTHER,
    FBX_MODEL,
    FBX_MESH,
    FBX_SHAPE,
    FBX_SKIN,
    FBX_CLUSTER,
    FBX_BLEND_SHAPE,
    FBX_SHAPE_CHANNEL,
    FBX_MATERIAL,
    FBX_TEXTURE,
    FBX_LAYERED_TEXTURE,
    FBX_VIDEO,
    FBX_STACK,
    FBX_LAYER,
    FBX_CURVE_NODE,
    FBX_CURVE
} fbx_kind;

typedef struct fbx_object {
    const fbx_record *record;
    fbx_kind kind;
    fbx_text name; /* without its class */
    fbx_text subtype;
    struct fbx_link *members;     /* connections to this object, in the file's order */
    struct fbx_link *owners;      /* and from it */
    struct fbx_channel *channels; /* blend shapes that are its own properties, before version 7.2 */
    void *made;                   /* what the object was read as, by kind; NULL until then */
} fbx_object;

typedef struct fbx_link {
    fbx_object *member, *owner;
    fbx_text property; /* of the owner; empty for the whole of it */
    struct fbx_link *next_member, *next_owner;
} fbx_link;

typedef struct fbx_objects {
    fbx_object *items; /* in the file's order */
    uint32_t count;
    struct fbx_id *ids;
} fbx_objects;

bool sn_fbx_read_objects(fbx_document *document, fbx_objects *objects);

/* By its number or, before version 7, its class and name. */
fbx_object *sn_fbx_object(const fbx_objects *objects, fbx_value id);

/* The first link from `link` on whose member is of that kind. */
const fbx_link *sn_fbx_find_member(fbx_document *document, const fbx_link *link, fbx_kind kind);
fbx_object *sn_fbx_member(fbx_document *document, const fbx_object *owner, fbx_kind kind);

#define FBX_EACH_MEMBER(document, link, owner, kind)                                                                   \
    for (const fbx_link *(link) = sn_fbx_find_member(document, (owner)->members, kind); (link);                        \
         (link) = sn_fbx_find_member(document, (link)->next_member, kind))

/* A copy that lasts as long as the scene. */
const char *sn_fbx_name(fbx_document *document, fbx_text name);

/* Where a property goes in a struct: `width` doubles, or with a width of 0 an fbx_text. */
typedef struct fbx_field {
    fbx_text name;
    size_t offset;
    uint32_t width;
} fbx_field;

#define FBX_FIELD(name, type, member, width)                                                                           \
    { {(const uint8_t *)(name), sizeof(name) - 1}, offsetof(type, member), width }

/* Sets the fields that the record's properties name, and leaves the others alone. */
void sn_fbx_properties(fbx_document *document, const fbx_record *record, const fbx_field *fields, size_t count,
                       void *values);

/* The record whose properties are the defaults for objects of a class, such as "Model"; or NULL. */
const fbx_record *sn_fbx_template(const fbx_document *document, const char *class_name);

#endif
