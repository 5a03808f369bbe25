#include "formats/assimp/collada.h"

#include "formats/number.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_ANIMATION = 64 };

typedef struct xml_tag {
    const char *start, *end; /* from its '<' to past its '>' */
    const char *name;
    size_t name_length;
    bool opens, closes; /* both if it is empty, and neither for a comment or the like */
} xml_tag;

typedef struct splitter {
    collada_file *file;
    sn_scene *scene;
    sn_error *error;
    FILE *out; /* where the current library goes; NULL drops it */
    json_t *open_ranges[DEEPEST_ANIMATION];
    size_t depth, animation_depth;
    json_t *morph_bases; /* a morph controller's id gives its base mesh's URL */
    bool in_morph, in_renamed;
} splitter;

static bool begins_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

/* False if the text ends inside the tag. */
static bool scan_tag(const char *start, xml_tag *tag) {
    *tag = (xml_tag){.start = start};
    if (start[1] == '!' || start[1] == '?') {
        const char *ending = begins_with(start, "<!--") ? "-->" : begins_with(start, "<![CDATA[") ? "]]>" : ">";
        const char *end = strstr(start, ending);
        if (end) tag->end = end + strlen(ending);
        return end != NULL;
    }
    const char *at = start + strcspn(start, "\"'>");
    while (*at && *at != '>') {
        at = strchr(at + 1, *at);
        if (!at) return false;
        at += 1 + strcspn(at + 1, "\"'>");
    }
    tag->opens = start[1] != '/';
    tag->closes = !tag->opens || at[-1] == '/';
    tag->name = start + 1 + !tag->opens;
    tag->name_length = strcspn(tag->name, " \t\r\n/>");
    tag->end = at + 1;
    return *at == '>';
}

static bool is_named(const xml_tag *tag, const char *name) {
    return tag->name_length == strlen(name) && memcmp(tag->name, name, tag->name_length) == 0;
}

static char *unescape(char *text) {
    static const char *const entities[] = {"&&amp;", "<&lt;", ">&gt;", "\"&quot;",
                                           "'&apos;"}; /* each after its meaning */
    char *out = text;
    for (const char *in = text; *in; out++) {
        size_t i = 0;
        while (i < SN_COUNT_OF(entities) && !begins_with(in, entities[i] + 1)) i++;
        *out = *(i < SN_COUNT_OF(entities) ? entities[i] : in);
        in += i < SN_COUNT_OF(entities) ? strlen(entities[i] + 1) : 1;
    }
    *out = 0;
    return text;
}

/* Empty if the tag has no such attribute. */
static const char *attribute(splitter *s, const xml_tag *tag, const char *name) {
    const char *at = tag->name + tag->name_length;
    for (const char *open; (open = at + strcspn(at, "\"'>")) < tag->end - 1;) {
        const char *close = strchr(open + 1, *open);
        at += strspn(at, " \t\r\n");
        if (strcspn(at, " \t\r\n=") == strlen(name) && begins_with(at, name)) {
            char *value = sn_arena_text(sn_scene_arena(s->scene), open + 1, (size_t)(close - open - 1), NULL);
            return value ? unescape(value) : "";
        }
        at = close + 1;
    }
    return "";
}

static double seconds(const char *text) {
    double value = 0;
    return sn_parse_any_number((const uint8_t *)text, (const uint8_t *)text + strlen(text), ',', &value) ? value : 0;
}

static bool note_clip(splitter *s, const xml_tag *tag) {
    collada_file *file = s->file;
    if (tag->opens && is_named(tag, "instance_animation") && file->clip_count) {
        const char *url = attribute(s, tag, "url");
        json_array_append_new(file->clips[file->clip_count - 1].animations, json_string_nocheck(url + (url[0] == '#')));
    }
    if (!tag->opens || !is_named(tag, "animation_clip")) return true;
    file->clips = sn_scene_grow(s->scene, file->clips, file->clip_count, sizeof *file->clips, s->error);
    if (!file->clips) return false;
    const char *name = attribute(s, tag, "name");
    file->clips[file->clip_count++] =
        (collada_clip){name[0] ? name : attribute(s, tag, "id"), seconds(attribute(s, tag, "start")),
                       seconds(attribute(s, tag, "end")), json_array()};
    return true;
}

static bool note_animation(splitter *s, const xml_tag *tag) {
    if (tag->opens) {
        if (s->animation_depth == DEEPEST_ANIMATION)
            return SN_FAIL(s->error, SN_ERROR_LIMIT, "animations are nested past %d levels", DEEPEST_ANIMATION);
        json_t *range = json_pack("[I]", (json_int_t)ftell(s->out));
        json_object_set_nocheck(s->file->ranges, attribute(s, tag, "id"), range);
        s->open_ranges[s->animation_depth++] = range;
    }
    if (tag->closes && s->animation_depth)
        json_array_append_new(s->open_ranges[--s->animation_depth], json_integer(ftell(s->out)));
    return true;
}

static void find_morphs(splitter *s, const char *text) {
    const char *controller = "";
    xml_tag tag = {.end = text};
    for (const char *open; (open = strchr(tag.end, '<')) && scan_tag(open, &tag);) {
        if (tag.opens && is_named(&tag, "controller")) controller = attribute(s, &tag, "id");
        if (!tag.opens || !is_named(&tag, "morph")) continue;
        json_object_set_new_nocheck(s->morph_bases, controller, json_string_nocheck(attribute(s, &tag, "source")));
        sn_scene_warn(s->scene, "Collada's morphs are left out; export as glTF or FBX to keep them");
    }
}

static const char *morph_base(splitter *s, const xml_tag *tag, const char *name, const char *key) {
    if (!tag->opens || !is_named(tag, name)) return NULL;
    const char *url = attribute(s, tag, key);
    const char *base = json_string_value(json_object_get(s->morph_bases, url + (url[0] == '#')));
    return base && !strpbrk(base, "\"<&") ? base : NULL;
}

/* assimp 5.2 loses a whole mesh that has morphs, so what refers to them is pointed at the mesh itself. */
static void write_tag(splitter *s, const xml_tag *tag) {
    const char *skinned = morph_base(s, tag, "skin", "source");
    const char *placed = morph_base(s, tag, "instance_controller", "url");
    if (skinned) fprintf(s->out, "<skin source=\"%s\"%s>", skinned, tag->closes ? "/" : "");
    if (placed) fprintf(s->out, "<instance_geometry url=\"%s\">", placed);
    s->in_renamed |= placed != NULL;
    if (s->in_renamed && tag->closes && is_named(tag, "instance_controller")) {
        fputs("</instance_geometry>", s->out);
        s->in_renamed = false;
    } else if (tag->opens && is_named(tag, "channel") && !strchr(attribute(s, tag, "target"), '/')) {
        fputs(tag->closes ? "<channel/>" : "<channel>", s->out); /* assimp would put a weight into a node's transform */
    } else if (!skinned && !placed) {
        fwrite(tag->start, 1, (size_t)(tag->end - tag->start), s->out);
    }
    /* It is optional, but assimp starts from zeros. The file's own comes later, and wins. */
    if (is_named(tag, "skin") && !tag->closes)
        fputs("<bind_shape_matrix>1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix>", s->out);
}

static bool take_tag(splitter *s, const xml_tag *tag) {
    collada_file *file = s->file;
    bool is_library = s->depth == (tag->opens ? 1 : 2) && (tag->opens || tag->closes);
    if (is_library && tag->opens) {
        bool meshes = is_named(tag, "library_geometries") || is_named(tag, "library_controllers");
        s->out = meshes ? file->meshes.stream : file->frame.stream;
        if (is_named(tag, "library_animations")) s->out = file->channels.stream;
        if (is_named(tag, "library_animation_clips")) s->out = NULL;
    }
    s->depth += (size_t)tag->opens - (size_t)(tag->closes && s->depth + tag->opens > 0);
    bool in_channels = s->out == file->channels.stream;
    s->in_morph |= morph_base(s, tag, "controller", "id") != NULL;
    bool done = true;
    if (!s->out)
        done = note_clip(s, tag);
    else if (in_channels && is_named(tag, "animation"))
        done = note_animation(s, tag);
    else if (!s->in_morph && !(in_channels && is_library) && !(tag->closes && s->depth == 0))
        write_tag(s, tag);
    if (tag->closes && is_named(tag, "controller")) s->in_morph = false;
    if (is_library && tag->closes) s->out = file->frame.stream;
    return done;
}

static bool split(splitter *s, const char *text) {
    find_morphs(s, text);
    xml_tag tag = {.end = text};
    for (const char *open; (open = strchr(tag.end, '<'));) {
        const char *from = tag.end;
        const char *to = open;
        while (from < to && isspace((uint8_t)*from)) from++;
        while (from < to && isspace((uint8_t)to[-1])) to--;
        if (s->out && !s->in_morph) fwrite(from, 1, (size_t)(to - from), s->out);
        if (!scan_tag(open, &tag)) break;
        if (tag.opens && s->depth == 0 && !is_named(&tag, "COLLADA"))
            return SN_FAIL(s->error, SN_ERROR_INVALID, "this is not Collada: it starts with <%.*s>",
                           (int)(tag.name_length % 100), tag.name);
        if (!take_tag(s, &tag)) return false;
        if (tag.closes && s->depth == 0) return true;
    }
    const uint8_t *end = (const uint8_t *)text + strlen(text);
    size_t line = sn_text_line((const uint8_t *)text, end, end);
    return SN_FAIL(s->error, SN_ERROR_INVALID,
                   "line %zu: the file ends before </COLLADA>; it is truncated or not Collada", line);
}

static bool begin(collada_text *text) {
    text->stream = open_memstream(&text->bytes, &text->size);
    return text->stream != NULL;
}

static bool finish(collada_text *text) { return !ferror(text->stream) && fclose(text->stream) == 0; }

bool sn_collada_split(const sn_source *source, sn_scene *scene, collada_file *file, sn_error *error) {
    if (!sn_check_not_utf16(source, error)) return false;
    *file = (collada_file){.ranges = json_object()};
    const char *text = sn_scene_text(scene, (const char *)source->bytes, source->size, error);
    if (text && begin(&file->frame) && begin(&file->meshes) && begin(&file->channels)) {
        if (!split(&(splitter){.file = file,
                               .scene = scene,
                               .error = error,
                               .out = file->frame.stream,
                               .morph_bases = json_object()},
                   text))
            return false;
        if (finish(&file->frame) && finish(&file->meshes) && finish(&file->channels)) return true;
    }
    return SN_FAIL(error, SN_ERROR_MEMORY, "out of memory");
}

static collada_text assemble(const collada_file *file, bool whole, const collada_clip *clip) {
    collada_text text;
    if (!begin(&text)) return (collada_text){0};
    fputs(file->frame.bytes, text.stream);
    if (whole) fputs(file->meshes.bytes, text.stream);
    fputs("<library_animations><animation>", text.stream);
    if (whole) fputs(file->channels.bytes, text.stream);
    for (size_t i = 0; clip && i < json_array_size(clip->animations); i++) {
        json_int_t from;
        json_int_t to;
        if (json_unpack(json_object_get(file->ranges, json_string_value(json_array_get(clip->animations, i))), "[II]",
                        &from, &to) == 0)
            fwrite(file->channels.bytes + from, 1, (size_t)(to - from), text.stream);
    }
    fputs("</animation></library_animations></COLLADA>", text.stream);
    return finish(&text) ? text : (collada_text){0};
}

collada_text sn_collada_whole(const collada_file *file) { return assemble(file, true, NULL); }
collada_text sn_collada_part(const collada_file *file, const collada_clip *clip) { return assemble(file, false, clip); }
