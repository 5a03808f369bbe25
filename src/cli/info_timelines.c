#include "info_timelines.h"

#include <stdio.h>
#include <stdlib.h>

/* Join i leads into strip i + 1. NULL for want of memory. */
static sn_join *measure_joins(const sn_timeline *timeline, uint32_t track) {
    sn_join *joins = calloc((size_t)sn_timeline_strip_count(timeline, track) + 1, sizeof *joins);
    if (joins && sn_timeline_measure_joins(timeline, track, joins, NULL)) return joins;
    free(joins);
    return NULL;
}

static const char *node_name(const sn_pack *pack, int32_t node) {
    return node == SN_NONE ? "" : sn_pack_model(pack)->nodes[node].name;
}

static json_t *describe_track(const sn_pack *pack, const sn_timeline *timeline, uint32_t track) {
    sn_join *joins = measure_joins(timeline, track);
    if (!joins) return NULL;
    json_t *strip_list = json_array();
    json_t *join_list = json_array();
    for (uint32_t i = 0; i < sn_timeline_strip_count(timeline, track); i++) {
        sn_strip_info info = sn_timeline_strip(timeline, track, i);
        json_t *pin = info.pinned == SN_NONE ? json_null() : cli_json_text(node_name(pack, info.pinned));
        json_array_append_new(strip_list, json_pack("{so sf sf so}", "clip", cli_json_text(info.strip.clip), "start",
                                                    info.strip.start, "end", info.end, "pin", pin));
        if (i == 0) continue;
        const sn_join *join = &joins[i - 1];
        json_array_append_new(join_list, json_pack("{sf so sb sf sf sf sf sb}", "time", join->time, "node",
                                                   cli_json_text(node_name(pack, join->node)), "pinned",
                                                   info.pinned != SN_NONE, "jump_mm", join->jump * 1000, "slide_mm",
                                                   join->slide * 1000, "travel_mm", join->travel * 1000, "mismatch_mm",
                                                   join->mismatch * 1000, "too_far", join->too_far));
    }
    free(joins);
    return json_pack("{so sb so so}", "name", cli_json_text(sn_timeline_track_name(timeline, track)), "plays",
                     sn_timeline_track_plays(timeline, track), "strips", strip_list, "joins", join_list);
}

json_t *cli_describe_timelines(const sn_pack *pack) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < sn_pack_timeline_count(pack); i++) {
        const sn_timeline *timeline = sn_pack_timeline(pack, i);
        const sn_clip *clip = sn_timeline_clip(timeline);
        json_t *tracks = json_array();
        for (uint32_t track = 0; track < sn_timeline_track_count(timeline); track++)
            json_array_append_new(tracks, describe_track(pack, timeline, track));
        json_array_append_new(list, json_pack("{so sf so}", "name", cli_json_text(sn_clip_name(clip)), "duration",
                                              sn_clip_duration(clip), "tracks", tracks));
    }
    return list;
}

static int print_track(const sn_pack *pack, const sn_timeline *timeline, uint32_t track) {
    sn_join *joins = measure_joins(timeline, track);
    if (!joins) return cli_out_of_memory();
    const char *name = sn_timeline_track_name(timeline, track);
    printf("    track %u%s%s%s\n", (unsigned)track, name[0] ? ", " : "", name,
           sn_timeline_track_plays(timeline, track) ? "" : " (silent)");
    for (uint32_t i = 0; i < sn_timeline_strip_count(timeline, track); i++) {
        sn_strip_info info = sn_timeline_strip(timeline, track, i);
        printf("    %8.3f to %7.3f s  %-*s", info.strip.start, info.end, i ? 12 : 0, info.strip.clip);
        const sn_join *join = i ? &joins[i - 1] : NULL;
        if (join)
            printf(" jump %6.1f mm, slide %6.1f mm at %s (%s%s)", join->jump * 1000, join->slide * 1000,
                   node_name(pack, join->node), info.pinned == SN_NONE ? "no pin" : "pinned",
                   join->too_far ? ", poses far apart" : "");
        putchar('\n');
    }
    free(joins);
    return CLI_DONE;
}

int cli_print_timelines(const sn_pack *pack) {
    int status = CLI_DONE;
    if (sn_pack_timeline_count(pack)) printf("Timelines: %u\n", (unsigned)sn_pack_timeline_count(pack));
    for (uint32_t i = 0; i < sn_pack_timeline_count(pack); i++) {
        const sn_timeline *timeline = sn_pack_timeline(pack, i);
        const sn_clip *clip = sn_timeline_clip(timeline);
        printf("  %-37s %8.3f s\n", sn_clip_name(clip), sn_clip_duration(clip));
        for (uint32_t track = 0; status == CLI_DONE && track < sn_timeline_track_count(timeline); track++)
            status = print_track(pack, timeline, track);
    }
    return status;
}
