#include "formats/fbx/objects.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>

typedef struct fbx_id {
    uint64_t id;
    fbx_object *object;
} fbx_id;

static fbx_kind kind_of(fbx_text class_name, fbx_text subtype) {
    static const struct {
        const char *class_name, *subtype;
        fbx_kind kind;
    } kinds[] = {
        {"AnimationCurve", NULL, FBX_CURVE},
        {"AnimationCurveNode", NULL, FBX_CURVE_NODE},
        {"Model", NULL, FBX_MODEL},
        {"Deformer", "Cluster", FBX_CLUSTER},
        {"Deformer", "Skin", FBX_SKIN},
        {"Deformer", "BlendShape", FBX_BLEND_SHAPE},
        {"Deformer", "BlendShapeChannel", FBX_SHAPE_CHANNEL},
        {"Geometry", "Mesh", FBX_MESH},
        {"Geometry", "Shape", FBX_SHAPE},
        {"Material", NULL, FBX_MATERIAL},
        {"Texture", NULL, FBX_TEXTURE},
        {"LayeredTexture", NULL, FBX_LAYERED_TEXTURE},
        {"Video", NULL, FBX_VIDEO},
        {"AnimationStack", NULL, FBX_STACK},
        {"AnimationLayer", NULL, FBX_LAYER},
    };
    for (size_t i = 0; i < SN_COUNT_OF(kinds); i++)
        if (fbx_is(class_name, kinds[i].class_name) && (!kinds[i].subtype || fbx_is(subtype, kinds[i].subtype)))
            return kinds[i].kind;
    return FBX_OTHER;
}

/* ASCII has "Class::Name", and binary "Name\0\1Class". */
static fbx_text without_class(const fbx_document *document, fbx_text text) {
    for (size_t i = 0; i + 1 < text.size; i++) {
        if (document->encoding != FBX_ASCII && text.at[i] == 0) return (fbx_text){text.at, i};
        if (document->encoding == FBX_ASCII && text.at[i] == ':' && text.at[i + 1] == ':')
            return (fbx_text){text.at + i + 2, text.size - i - 2};
    }
    return text;
}

const char *sn_fbx_name(fbx_document *document, fbx_text name) {
    static const char quote[] = "&quot;";
    document->steps_left -= (int64_t)name.size;
    char *copy = sn_scene_alloc(document->scene, name.size + 1, 1, document->error);
    if (!copy) return NULL;
    for (size_t from = 0, to = 0; from < name.size; to++) {
        bool escaped = document->encoding == FBX_ASCII && name.size - from >= strlen(quote) &&
                       !memcmp(name.at + from, quote, strlen(quote));
        copy[to] = escaped ? '"' : (char)name.at[from];
        from += escaped ? strlen(quote) : 1;
    }
    return copy;
}

static uint64_t id_of(fbx_value value) {
    return value.kind == FBX_TEXT ? sn_text_hash(value.text.at, value.text.size) : value.id;
}

static int compare_ids(const void *left, const void *right) {
    const fbx_id *a = left;
    const fbx_id *b = right;
    if (a->id != b->id) return a->id < b->id ? -1 : 1;
    return (a->object > b->object) - (a->object < b->object);
}

fbx_object *sn_fbx_object(const fbx_objects *objects, fbx_value id) {
    if (!objects->count) return NULL;
    uint64_t wanted = id_of(id);
    const fbx_id *low = objects->ids;
    for (size_t span = objects->count; span > 1; span -= span / 2) low += low[span / 2 - 1].id < wanted ? span / 2 : 0;
    return low->id == wanted ? low->object : NULL;
}

static bool read_links(fbx_document *document, const fbx_objects *objects) {
    const fbx_record *connections = sn_fbx_child(&document->root, "Connections");
    const fbx_record *first = connections ? connections->children : NULL;
    size_t count = 0;
    for (const fbx_record *record = first; record; record = record->next) count++;
    fbx_link *links = sn_fbx_alloc(document, count, sizeof *links);
    if (!links) return false;
    count = 0;
    for (const fbx_record *record = first; record; record = record->next) {
        fbx_cursor cursor = sn_fbx_values(document, record);
        fbx_text ends = sn_fbx_next(&cursor).text;
        if (!fbx_is(ends, "OO") && !fbx_is(ends, "OP")) continue;
        fbx_link *link = &links[count];
        link->member = sn_fbx_object(objects, sn_fbx_next(&cursor));
        link->owner = sn_fbx_object(objects, sn_fbx_next(&cursor));
        link->property = sn_fbx_next(&cursor).text;
        count += link->member && link->owner;
    }
    while (count--) {
        fbx_link *link = &links[count];
        link->next_member = link->owner->members;
        link->next_owner = link->member->owners;
        link->owner->members = link->member->owners = link;
    }
    return true;
}

bool sn_fbx_read_objects(fbx_document *document, fbx_objects *objects) {
    const fbx_record *first = sn_fbx_child(&document->root, "Objects")->children;
    size_t room = 0;
    for (const fbx_record *record = first; record; record = record->next) room++;
    objects->items = sn_fbx_alloc(document, room, sizeof *objects->items);
    objects->ids = objects->items ? sn_fbx_alloc(document, room, sizeof *objects->ids) : NULL;
    if (!objects->ids) return false;
    for (const fbx_record *record = first; record; record = record->next) {
        fbx_cursor cursor = sn_fbx_values(document, record);
        fbx_value id = sn_fbx_next(&cursor);
        fbx_text name = id.kind == FBX_TEXT ? id.text : sn_fbx_next(&cursor).text;
        fbx_text subtype = sn_fbx_next(&cursor).text;
        fbx_kind kind = kind_of(record->name, subtype);
        if (kind == FBX_OTHER) continue;
        fbx_object *object = &objects->items[objects->count];
        *object = (fbx_object){record, kind, without_class(document, name), .subtype = subtype};
        objects->ids[objects->count++] = (fbx_id){id_of(id), object};
    }
    qsort(objects->ids, objects->count, sizeof *objects->ids, compare_ids);
    return read_links(document, objects);
}

const fbx_link *sn_fbx_find_member(fbx_document *document, const fbx_link *link, fbx_kind kind) {
    for (; link; link = link->next_member) {
        document->steps_left--;
        if (link->member->kind == kind) break;
    }
    return link;
}

fbx_object *sn_fbx_member(fbx_document *document, const fbx_object *owner, fbx_kind kind) {
    const fbx_link *link = sn_fbx_find_member(document, owner->members, kind);
    return link ? link->member : NULL;
}

static void read_field(fbx_document *document, fbx_cursor *cursor, const fbx_field *field, void *place) {
    if (!field->width) *(fbx_text *)place = sn_fbx_next(cursor).text;
    for (uint32_t i = 0; i < field->width; i++) {
        fbx_value value = sn_fbx_next(cursor);
        if (value.kind != FBX_NUMBER) return;
        if (isfinite((float)value.number))
            ((double *)place)[i] = value.number;
        else
            sn_scene_warn(document->scene, "a value of %.*s is not finite, and was left out", FBX_PRINT(field->name));
    }
}

void sn_fbx_properties(fbx_document *document, const fbx_record *record, const fbx_field *fields, size_t count,
                       void *values) {
    /* Between a property's name and its value stand its type, a label (since version 7) and its flags. */
    const fbx_record *list = sn_fbx_child(record, "Properties70");
    int skipped = list ? 3 : 2;
    if (!list) list = sn_fbx_child(record, "Properties60");
    for (const fbx_record *property = list ? list->children : NULL; property; property = property->next) {
        document->steps_left--;
        fbx_cursor cursor = sn_fbx_values(document, property);
        fbx_text name = sn_fbx_next(&cursor).text;
        const fbx_field *field = fields;
        while (field < fields + count && !fbx_same(name, field->name)) field++;
        if (field == fields + count) continue;
        for (int i = 0; i < skipped; i++) sn_fbx_next(&cursor);
        read_field(document, &cursor, field, (char *)values + field->offset);
    }
}

const fbx_record *sn_fbx_template(const fbx_document *document, const char *class_name) {
    FBX_EACH_CHILD (type, sn_fbx_child(&document->root, "Definitions"), "ObjectType")
        if (fbx_is(sn_fbx_first(document, type).text, class_name)) return sn_fbx_child(type, "PropertyTemplate");
    return NULL;
}
