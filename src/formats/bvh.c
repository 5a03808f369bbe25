/* Biovision hierarchy: nested joints that list their channels, then one row of numbers a frame. */
#include "formats/bvh.h"

#include "formats/degrees.h"
#include "formats/number.h"

#include <float.h>
#include <string.h>

enum { MAX_CHANNELS = 9, CHANNEL_KINDS = 3, MAX_FRAMES = 1 << 30, QUOTED_LENGTH = 40 };

/* Seconds by which taking a rounded Frame Time for a whole rate may move the last frame. */
static const double MAX_SNAP_DRIFT = 1e-4;

typedef struct bvh_joint {
    int32_t node;
    uint32_t channel_count;
    uint8_t kinds[MAX_CHANNELS]; /* sn_channel */
    uint8_t axes[MAX_CHANNELS];
    float *keys[CHANNEL_KINDS]; /* by sn_channel; NULL where the joint has no such channel */
} bvh_joint;

typedef struct bvh_reader {
    const uint8_t *start, *at, *end;
    sn_scene *scene;
    sn_error *error;
    bvh_joint *joints; /* those with channels, in the order of a row */
    uint32_t joint_count;
    uint32_t row_width;
    double *row;
} bvh_reader;

static bool is_line_end(uint8_t c) { return c == '\n' || c == '\r'; }
static bool is_brace(uint8_t c) { return c == '{' || c == '}'; }
static bool at_line_end(const bvh_reader *r) { return r->at == r->end || is_line_end(*r->at); }

static void skip_space(bvh_reader *r) {
    while (r->at < r->end && *r->at <= ' ') r->at++;
}

static void skip_space_in_line(bvh_reader *r) {
    while (!at_line_end(r) && *r->at <= ' ') r->at++;
}

static bool fail_expecting(const bvh_reader *r, const char *wanted) {
    if (r->at == r->end) return SN_FAIL(r->error, SN_ERROR_INVALID, "expected %s, but the file ends", wanted);
    int length = 0;
    while (length < QUOTED_LENGTH && r->at + length < r->end && r->at[length] > ' ') length++;
    return SN_FAIL(r->error, SN_ERROR_INVALID, "expected %s, not '%.*s'", wanted, length, (const char *)r->at);
}

/* Passes over `word`, in either case, if it comes next. */
static bool take(bvh_reader *r, const char *word) {
    skip_space(r);
    if (!sn_text_starts_with(r->at, r->end, word)) return false;
    r->at += strlen(word);
    return true;
}

/* Values are set apart by white space, so a comma can only be the decimal point of the exporter's locale. */
static inline bool take_number(bvh_reader *r, double *value) {
    const uint8_t *after = sn_parse_number(r->at, r->end, ',', value);
    if (!after || (after<r->end && * after> ' ' && !is_brace(*after))) return fail_expecting(r, "a number");
    if (!(fabs(*value) <= FLT_MAX)) return fail_expecting(r, "a finite number");
    r->at = after;
    return true;
}

static bool take_count(bvh_reader *r, const char *what, uint32_t limit, uint32_t *count) {
    double value;
    skip_space(r);
    if (!take_number(r, &value)) return false;
    if (value < 0 || value != floor(value))
        return SN_FAIL(r->error, SN_ERROR_INVALID, "%g is not a count of %s", value, what);
    if (value > limit) return SN_FAIL(r->error, SN_ERROR_LIMIT, "%.0f %s are over the limit of %u", value, what, limit);
    *count = (uint32_t)value;
    return true;
}

/* A name is the rest of its line, less an opening brace. */
static const char *take_name(bvh_reader *r) {
    skip_space_in_line(r);
    const uint8_t *name = r->at;
    const uint8_t *after = name;
    for (; !at_line_end(r); r->at++) {
        if (*r->at == '{' && (r->at + 1 == r->end || r->at[1] <= ' ')) break;
        if (*r->at > ' ') after = r->at + 1;
    }
    return sn_scene_text(r->scene, (const char *)name, (size_t)(after - name), r->error);
}

static const char *end_site_name(bvh_reader *r, const char *joint) {
    static const char suffix[] = "_end";
    size_t length = strnlen(joint, 255);
    char *name = sn_scene_alloc(r->scene, length + sizeof suffix, 1, r->error);
    if (!name) return NULL;
    memcpy(name, joint, length);
    memcpy(name + length, suffix, sizeof suffix);
    return name;
}

static bool open_node(bvh_reader *r, bool end_site, int32_t *current) {
    sn_model *model = &r->scene->model;
    if (model->node_count == SN_MAX_NODES)
        return SN_FAIL(r->error, SN_ERROR_LIMIT, "more than the limit of %d joints", SN_MAX_NODES);
    const char *name = take_name(r);
    if (name && end_site) name = end_site_name(r, model->nodes[*current].name);
    sn_node *node = name ? sn_scene_add_node(r->scene, r->error) : NULL;
    if (!node) return false;
    node->name = name;
    node->parent = *current;
    *current = (int32_t)model->node_count - 1;
    return take(r, "{") || fail_expecting(r, "'{'");
}

static bool read_offset(bvh_reader *r, int32_t node) {
    double offset[3];
    for (int i = 0; i < 3; i++) {
        skip_space(r);
        if (!take_number(r, &offset[i])) return false;
    }
    r->scene->model.nodes[node].rest.position = dvec3_narrow(dvec3_load(offset));
    return true;
}

static bool take_channel(bvh_reader *r, uint8_t *kind, uint8_t *axis) {
    static const char *const names[CHANNEL_KINDS][3] = {
        [SN_CHANNEL_POSITION] = {"Xposition", "Yposition", "Zposition"},
        [SN_CHANNEL_ROTATION] = {"Xrotation", "Yrotation", "Zrotation"},
        [SN_CHANNEL_SCALE] = {"Xscale", "Yscale", "Zscale"},
    };
    for (*kind = 0; *kind < CHANNEL_KINDS; ++*kind)
        for (*axis = 0; *axis < 3; ++*axis)
            if (take(r, names[*kind][*axis])) return true;
    return fail_expecting(r, "a channel such as Xposition or Zrotation");
}

static bool read_channels(bvh_reader *r, int32_t node) {
    if (r->joint_count && r->joints[r->joint_count - 1].node >= node)
        return SN_FAIL(r->error, SN_ERROR_INVALID, "a joint's CHANNELS must come once, before its children");
    bvh_joint joint = {.node = node};
    if (!take_count(r, "channels", MAX_CHANNELS, &joint.channel_count)) return false;
    if (!joint.channel_count) return true;
    for (uint32_t i = 0; i < joint.channel_count; i++)
        if (!take_channel(r, &joint.kinds[i], &joint.axes[i])) return false;
    bvh_joint *joints =
        sn_reserve(sn_scene_allocator(r->scene), r->joints, r->joint_count + 1, sizeof *joints, r->error);
    if (!joints) return false;
    r->joints = joints;
    joints[r->joint_count++] = joint;
    r->row_width += joint.channel_count;
    return true;
}

static bool read_statement(bvh_reader *r, int32_t *current) {
    if (take(r, "OFFSET")) return read_offset(r, *current);
    if (take(r, "CHANNELS")) return read_channels(r, *current);
    if (take(r, "JOINT")) return open_node(r, false, current);
    if (take(r, "End")) return open_node(r, true, current);
    if (!take(r, "}")) return fail_expecting(r, "OFFSET, CHANNELS, JOINT, End Site or '}'");
    *current = r->scene->model.nodes[*current].parent;
    return true;
}

static void skip_comments(bvh_reader *r) {
    while (take(r, "#") || take(r, "//"))
        while (!at_line_end(r)) r->at++;
}

static bool read_hierarchy(bvh_reader *r) {
    take(r, "\xEF\xBB\xBF");
    skip_comments(r);
    if (!take(r, "HIERARCHY")) return fail_expecting(r, "HIERARCHY");
    for (skip_comments(r); take(r, "ROOT"); take(r, "HIERARCHY")) {
        int32_t current = SN_NONE;
        if (!open_node(r, false, &current)) return false;
        for (skip_comments(r); current != SN_NONE; skip_comments(r))
            if (!read_statement(r, &current)) return false;
    }
    return r->scene->model.node_count || fail_expecting(r, "ROOT");
}

/* 0.008333 stands for 120 Hz. Other tools play the printed time, so a long take, where that would show, keeps it. */
static double frame_rate(double frame_time, const uint8_t *text, const uint8_t *text_end, uint32_t frames) {
    double last_digit = 1;
    while (text_end > text && text_is_digit(*--text_end)) last_digit /= 10;
    double whole = round(1 / frame_time);
    if (whole < 1) return 1 / frame_time;
    double change = fabs(1 / whole - frame_time);
    return change < last_digit && change * frames <= MAX_SNAP_DRIFT ? whole : 1 / frame_time;
}

static bool read_motion_header(bvh_reader *r, uint32_t *frames, double *rate) {
    if (!take(r, "MOTION")) return fail_expecting(r, "MOTION");
    if (!take(r, "Frames")) return fail_expecting(r, "'Frames:'");
    take(r, ":");
    if (!take_count(r, "frames", MAX_FRAMES, frames)) return false;
    if (!take(r, "Frame") || !take(r, "Time")) return fail_expecting(r, "'Frame Time:'");
    take(r, ":");
    skip_space(r);
    const uint8_t *text = r->at;
    double frame_time;
    if (!take_number(r, &frame_time)) return false;
    if (frame_time >= 1e-6 && frame_time <= 1e6)
        *rate = frame_rate(frame_time, text, r->at, *frames);
    else if (*frames <= 1)
        *rate = 30;
    else
        return SN_FAIL(r->error, SN_ERROR_INVALID, "Frame Time is %g, and must be from 1e-6 to 1e6 s", frame_time);
    return true;
}

static uint32_t values_in_line(bvh_reader *r) {
    uint32_t count = 0;
    for (skip_space_in_line(r); !at_line_end(r); skip_space_in_line(r), count++)
        while (r->at<r->end && * r->at> ' ') r->at++;
    return count;
}

/* A row may be wrapped over several lines, but ends with a line. */
static bool read_row(bvh_reader *r) {
    bvh_reader cursor = *r; /* a local, so that it stays in registers */
    uint32_t count = 0;
    for (; count < cursor.row_width; count++) {
        skip_space(&cursor);
        if (cursor.at == cursor.end) break;
        if (!take_number(&cursor, &cursor.row[count])) {
            r->at = cursor.at;
            return false;
        }
    }
    skip_space_in_line(&cursor);
    if (count < r->row_width || !at_line_end(&cursor))
        return SN_FAIL(r->error, SN_ERROR_INVALID, "the row has %u values, but the joints have %u channels",
                       values_in_line(r), r->row_width);
    r->at = cursor.at;
    return true;
}

static void store_joint(const bvh_joint *joint, sn_vec3 offset, const double *values, size_t frame) {
    float vectors[CHANNEL_KINDS][3] = {{offset.x, offset.y, offset.z}, {0}, {1, 1, 1}};
    sn_dquat rotation = dquat_identity();
    for (uint32_t i = 0; i < joint->channel_count; i++) {
        if (joint->kinds[i] == SN_CHANNEL_ROTATION)
            rotation = dquat_turn_degrees(rotation, joint->axes[i], values[i]);
        else
            vectors[joint->kinds[i]][joint->axes[i]] = (float)values[i];
    }
    for (int kind = 0; kind < CHANNEL_KINDS; kind++) {
        if (!joint->keys[kind]) continue;
        if (kind == SN_CHANNEL_ROTATION) {
            float *key = joint->keys[kind] + 4 * frame;
            quat_store(quat_toward(dquat_narrow(rotation), frame ? quat_load(key - 4) : quat_identity()), key);
        } else {
            memcpy(joint->keys[kind] + 3 * frame, vectors[kind], sizeof vectors[kind]);
        }
    }
}

static bool allocate_keys(bvh_reader *r, size_t frames) {
    for (bvh_joint *joint = r->joints; joint < r->joints + r->joint_count; joint++) {
        for (int kind = 0; kind < CHANNEL_KINDS; kind++) {
            if (!memchr(joint->kinds, kind, joint->channel_count)) continue;
            float *keys = sn_reserve(sn_scene_allocator(r->scene), joint->keys[kind], frames,
                                     sn_channel_width((sn_channel)kind) * sizeof(float), r->error);
            if (!keys) return false;
            joint->keys[kind] = keys;
        }
    }
    return true;
}

/* Rows past the stated count are kept. Too few mean that the file was cut short. */
static bool read_rows(bvh_reader *r, uint32_t *frames) {
    size_t could_fit = (size_t)(r->end - r->at) / 2 / r->row_width;
    size_t room = *frames < could_fit ? *frames : could_fit;
    r->row = sn_alloc(sn_scene_allocator(r->scene), r->row_width, sizeof *r->row, r->error);
    if (!r->row || !allocate_keys(r, room)) return false;
    uint32_t count = 0;
    for (skip_space(r); r->at < r->end; skip_space(r), count++) {
        if (!read_row(r)) return false;
        if (count >= room && !allocate_keys(r, (size_t)count + 1)) return false;
        const double *values = r->row;
        for (const bvh_joint *joint = r->joints; joint < r->joints + r->joint_count; joint++) {
            store_joint(joint, r->scene->model.nodes[joint->node].rest.position, values, count);
            values += joint->channel_count;
        }
    }
    if (count < *frames)
        return SN_FAIL(r->error, SN_ERROR_INVALID, "the file ends after %u frames, but 'Frames:' says %u", count,
                       *frames);
    if (count > *frames) sn_scene_warn(r->scene, "'Frames:' says %u, but there are %u; all are kept", *frames, count);
    *frames = count;
    return true;
}

static bool add_clip(bvh_reader *r, const char *name, uint32_t frames, double rate) {
    sn_track *tracks = sn_scene_alloc(r->scene, (size_t)r->joint_count * CHANNEL_KINDS, sizeof *tracks, r->error);
    sn_clip_desc *clip = tracks && name ? sn_scene_add_clip(r->scene, r->error) : NULL;
    if (!clip) return false;
    clip->name = name;
    clip->duration = (frames - 1) / rate;
    clip->tracks = tracks;
    for (bvh_joint *joint = r->joints; joint < r->joints + r->joint_count; joint++) {
        for (int kind = 0; kind < CHANNEL_KINDS; kind++) {
            float *keys = joint->keys[kind];
            if (!keys) continue;
            joint->keys[kind] = NULL;
            if (!sn_scene_own(r->scene, keys, r->error)) return false;
            tracks[clip->track_count++] = (sn_track){
                .target = joint->node, .channel = (sn_channel)kind, .key_count = frames, .rate = rate, .values = keys};
        }
    }
    return true;
}

static const char *file_stem(bvh_reader *r, const char *path) {
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    return sn_scene_text(r->scene, name, dot ? (size_t)(dot - name) : strlen(name), r->error);
}

static bool read_motion(bvh_reader *r, const char *path) {
    uint32_t frames = 0;
    double rate = 0;
    if (!read_motion_header(r, &frames, &rate)) return false;
    if (!r->row_width) return true;
    if (!read_rows(r, &frames)) return false;
    return !frames || add_clip(r, file_stem(r, path), frames, rate);
}

bool sn_read_bvh(const sn_source *source, sn_scene *scene, sn_error *error) {
    bvh_reader r = {source->bytes, source->bytes, source->bytes + source->size, .scene = scene, .error = error};
    scene->unitless = true;
    bool done = sn_check_not_utf16(source, error) && read_hierarchy(&r) && read_motion(&r, source->path);
    for (uint32_t i = 0; i < r.joint_count; i++)
        for (int kind = 0; kind < CHANNEL_KINDS; kind++) sn_free(r.joints[i].keys[kind]);
    sn_free(r.joints);
    sn_free(r.row);
    return done || SN_FAIL_AT(error, "line %zu", sn_text_line(r.start, r.at, r.end));
}
