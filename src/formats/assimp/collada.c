#include "formats/assimp/collada.h"

#include "formats/number.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_ANIMATION = 64 };

typedef struct splitter {
    collada_file *file;
    sn_scene *scene;
    sn_error *error;
    FILE *out; /* where the current library goes; NULL drops it */
    json_t *open_ranges[DEEPEST_ANIMATION];
    size_t depth, animation_depth;
    const char *geometry; /* the id of the last one */
    bool in_morph, in_renamed;
} splitter;

static double seconds(const char *text) {
    double value = 0;
    return sn_parse_any_number((const uint8_t *)text, (const uint8_t *)text + strlen(text), ',', &value) ? value : 0;
}

static bool note_clip(splitter *s, const xml_tag *tag) {
    collada_file *file = s->file;
    if (tag->opens && sn_xml_is(tag, "instance_animation") && file->clip_count) {
        const char *url = sn_xml_attribute(s->scene, tag, "url");
        json_array_append_new(file->clips[file->clip_count - 1].animations, json_string_nocheck(url + (url[0] == '#')));
    }
    if (!tag->opens || !sn_xml_is(tag, "animation_clip")) return true;
    file->clips = sn_scene_grow(s->scene, file->clips, file->clip_count, sizeof *file->clips, s->error);
    if (!file->clips) return false;
    const char *name = sn_xml_attribute(s->scene, tag, "name");
    file->clips[file->clip_count++] = (collada_clip){name[0] ? name : sn_xml_attribute(s->scene, tag, "id"),
                                                     seconds(sn_xml_attribute(s->scene, tag, "start")),
                                                     seconds(sn_xml_attribute(s->scene, tag, "end")), json_array()};
    return true;
}

static bool note_animation(splitter *s, const xml_tag *tag) {
    if (tag->opens) {
        if (s->animation_depth == DEEPEST_ANIMATION)
            return SN_FAIL(s->error, SN_ERROR_LIMIT, "animations are nested past %d levels", DEEPEST_ANIMATION);
        json_t *range = json_pack("[I]", (json_int_t)ftell(s->out));
        json_object_set_nocheck(s->file->ranges, sn_xml_attribute(s->scene, tag, "id"), range);
        s->open_ranges[s->animation_depth++] = range;
    }
    if (tag->closes && s->animation_depth)
        json_array_append_new(s->open_ranges[--s->animation_depth], json_integer(ftell(s->out)));
    return true;
}

static const char *morph_base(splitter *s, const xml_tag *tag, const char *name, const char *key) {
    if (!tag->opens || !sn_xml_is(tag, name)) return NULL;
    const char *url = sn_xml_attribute(s->scene, tag, key);
    const char *base = json_string_value(json_object_get(s->file->morphs.bases, url + (url[0] == '#')));
    return base && !strpbrk(base, "\"<&") ? base : NULL;
}

static bool drives_a_node(splitter *s, const xml_tag *channel) {
    return !sn_collada_take_channel(&s->file->morphs, channel, ftell(s->out)) &&
           strchr(sn_xml_attribute(s->scene, channel, "target"), '/');
}

/* assimp 5.2 loses a whole mesh that has morphs, so what refers to them is pointed at the mesh itself. */
static void write_tag(splitter *s, const xml_tag *tag) {
    const char *skinned = morph_base(s, tag, "skin", "source");
    const char *placed = morph_base(s, tag, "instance_controller", "url");
    if (skinned) fprintf(s->out, "<skin source=\"%s\"%s>", skinned, tag->closes ? "/" : "");
    if (placed) fprintf(s->out, "<instance_geometry url=\"%s\">", placed);
    if (tag->opens && sn_xml_is(tag, "geometry")) s->geometry = sn_xml_attribute(s->scene, tag, "id");
    s->in_renamed |= placed != NULL;
    if (s->in_renamed && tag->closes && sn_xml_is(tag, "instance_controller")) {
        fputs("</instance_geometry>", s->out);
        s->in_renamed = false;
    } else if (tag->opens && sn_xml_is(tag, "channel") && !drives_a_node(s, tag)) {
        fputs(tag->closes ? "<channel/>" : "<channel>", s->out); /* assimp would put a weight into a node's transform */
    } else if (sn_xml_is(tag, "vertices")) {
        sn_collada_write_vertices(&s->file->morphs, s->geometry, tag, s->out);
    } else if (!skinned && !placed) {
        fwrite(tag->start, 1, (size_t)(tag->end - tag->start), s->out);
    }
    /* It is optional, but assimp starts from zeros. The file's own comes later, and wins. */
    if (sn_xml_is(tag, "skin") && !tag->closes)
        fputs("<bind_shape_matrix>1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix>", s->out);
}

static bool take_tag(splitter *s, const xml_tag *tag) {
    collada_file *file = s->file;
    bool is_library = s->depth == (tag->opens ? 1 : 2) && (tag->opens || tag->closes);
    if (is_library && tag->opens) {
        bool meshes = sn_xml_is(tag, "library_geometries") || sn_xml_is(tag, "library_controllers");
        s->out = meshes ? file->meshes.stream : file->frame.stream;
        if (sn_xml_is(tag, "library_animations")) s->out = file->channels.stream;
        if (sn_xml_is(tag, "library_animation_clips")) s->out = NULL;
    }
    s->depth += (size_t)tag->opens - (size_t)(tag->closes && s->depth + tag->opens > 0);
    bool in_channels = s->out == file->channels.stream;
    s->in_morph |= morph_base(s, tag, "controller", "id") != NULL;
    bool done = true;
    if (!s->out)
        done = note_clip(s, tag);
    else if (in_channels && sn_xml_is(tag, "animation"))
        done = note_animation(s, tag);
    else if (!s->in_morph && !(in_channels && is_library) && !(tag->closes && s->depth == 0))
        write_tag(s, tag);
    if (tag->closes && sn_xml_is(tag, "controller")) s->in_morph = false;
    if (is_library && tag->closes) s->out = file->frame.stream;
    return done;
}

static bool split(splitter *s, const char *text) {
    if (!sn_collada_read_morphs(text, s->scene, &s->file->morphs, s->error)) return false;
    xml_tag tag = {.end = text};
    for (const char *open; (open = strchr(tag.end, '<'));) {
        const char *from = tag.end;
        const char *to = open;
        while (from < to && isspace((uint8_t)*from)) from++;
        while (from < to && isspace((uint8_t)to[-1])) to--;
        if (s->out && !s->in_morph) fwrite(from, 1, (size_t)(to - from), s->out);
        if (!sn_xml_scan(open, &tag)) break;
        if (tag.opens && s->depth == 0 && !sn_xml_is(&tag, "COLLADA"))
            return SN_FAIL(s->error, SN_ERROR_INVALID, "this is not Collada: it starts with <%.*s>",
                           (int)(tag.name_length % 100), tag.name);
        if (!take_tag(s, &tag)) return false;
        if (tag.closes && s->depth == 0) return !s->file->morphs.failed;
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
        if (!split(&(splitter){.file = file, .scene = scene, .error = error, .out = file->frame.stream, .geometry = ""},
                   text))
            return false;
        if (finish(&file->frame) && finish(&file->meshes) && finish(&file->channels)) return true;
    }
    return SN_FAIL(error, SN_ERROR_MEMORY, "out of memory");
}

bool sn_collada_range(const collada_file *file, const collada_clip *clip, size_t index, json_int_t *from,
                      json_int_t *to) {
    const char *id = json_string_value(json_array_get(clip->animations, index));
    return json_unpack(json_object_get(file->ranges, id), "[II]", from, to) == 0;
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
        if (sn_collada_range(file, clip, i, &from, &to))
            fwrite(file->channels.bytes + from, 1, (size_t)(to - from), text.stream);
    }
    fputs("</animation></library_animations></COLLADA>", text.stream);
    return finish(&text) ? text : (collada_text){0};
}

collada_text sn_collada_whole(const collada_file *file) { return assemble(file, true, NULL); }
collada_text sn_collada_part(const collada_file *file, const collada_clip *clip) { return assemble(file, false, clip); }
