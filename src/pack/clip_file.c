/* One clip as bytes of its own: a checksum, the clip's record as in a pack, and padding. */
#include "base/checksum.h"
#include "clip/spline/spline.h"
#include "pack/pack.h"

/* Compressed values are offsets from the rest pose, so the checksum takes that in. */
static uint64_t clip_file_checksum(const sn_skeleton *skeleton, const uint8_t *bytes, size_t size) {
    uint64_t seed = (uint64_t)SN_PACK_VERSION << 32 | skeleton->node_count << 16 | skeleton->morph_count;
    seed = sn_checksum(sn_pose_groups(skeleton->rest), skeleton->rest->group_count * sizeof(sn_pose_group), seed);
    return sn_checksum(bytes + sizeof seed, size - sizeof seed, seed);
}

size_t sn_clip_save(const sn_clip *clip, void *bytes, size_t capacity) {
    if (clip->kind && clip->kind != &sn_spline_kind) return 0;
    sn_archive archive = {.cursor = sizeof(uint64_t)};
    sn_archive_clip(&archive, (sn_clip *)clip);
    size_t size = archive.cursor + SN_SPLINE_PADDING;
    if (archive.failed || size > capacity) return archive.failed ? 0 : size;
    archive = (sn_archive){.output = memset(bytes, 0, size), .cursor = sizeof(uint64_t)};
    sn_archive_clip(&archive, (sn_clip *)clip);
    uint64_t checksum = clip_file_checksum(clip->skeleton, bytes, size);
    memcpy(bytes, &checksum, sizeof checksum);
    return size;
}

static sn_clip *clip_file_read(const sn_skeleton *skeleton, sn_archive *archive, sn_error *error) {
    sn_clip read = {.skeleton = skeleton};
    sn_archive_clip(archive, &read);
    if (read.kind && read.kind != &sn_spline_kind) sn_archive_refuse(archive, "the clip's pages are elsewhere");
    if (archive->failed || !sn_pack_check_clip(&read, error)) return NULL;
    sn_clip_desc desc = {read.name,   read.duration,    read.loop,   read.additive,
                         read.tracks, read.track_count, read.events, read.event_count};
    return sn_spline_clip_create(skeleton, &desc, read.data, error);
}

sn_clip *sn_clip_load(const sn_skeleton *skeleton, const void *bytes, size_t size, sn_error *error) {
    if (size < sizeof(uint64_t) + SN_SPLINE_PADDING ||
        sn_load_u64(bytes) != clip_file_checksum(skeleton, bytes, size)) {
        sn_error_set(error, SN_ERROR_INVALID, "the clip is damaged, or was saved for another skeleton or version");
        return NULL;
    }
    sn_arena arena = {.allocator = *sn_skeleton_allocator(skeleton)};
    sn_archive archive = {.reading = true,
                          .input = sn_arena_copy(&arena, bytes, size, 1, error),
                          .size = size - SN_SPLINE_PADDING,
                          .cursor = sizeof(uint64_t),
                          .arena = &arena,
                          .error = error};
    sn_clip *clip = archive.input ? clip_file_read(skeleton, &archive, error) : NULL;
    sn_arena_free(&arena);
    return clip;
}
