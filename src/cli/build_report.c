/* What `build` says of each clip. */
#include "commands.h"

#include <stdio.h>

static size_t raw_size(const sn_clip_desc *clip) {
    size_t floats = 0;
    for (uint32_t i = 0; i < clip->track_count; i++)
        floats += (size_t)clip->tracks[i].key_count *
                  (sn_track_key_width(&clip->tracks[i]) + (clip->tracks[i].times != NULL));
    return floats * sizeof(float);
}

/* Gives the error in metres. */
static double print_clip(const sn_clip *clip, size_t raw, double unit) {
    size_t size = sn_clip_size(clip);
    sn_accuracy accuracy = sn_clip_accuracy(clip);
    printf("%-32s %11zu %10zu %6.1fx %8.4f mm", sn_clip_name(clip), raw, size, (double)raw / (double)size,
           1000 * accuracy.error / unit);
    if (accuracy.node != SN_NONE)
        printf("  '%s' at %.3f s", sn_skeleton_nodes(sn_clip_skeleton(clip))[accuracy.node].name, accuracy.time);
    putchar('\n');
    return accuracy.error / unit;
}

void cli_report_clips(const sn_scene *scene, const sn_build_desc *desc, const sn_pack *pack) {
    if (!scene->clip_count) return;
    double unit = sn_scene_unit(scene, sn_pack_skeleton(pack));
    double precision = desc->precision ? desc->precision : scene->precision ? scene->precision : SN_DEFAULT_PRECISION;
    for (uint32_t i = 0; i < scene->node_precision_count; i++)
        if (scene->node_precisions[i].precision > precision) precision = scene->node_precisions[i].precision;

    printf("%-32s %11s %10s %7s %11s  %s\n", "Clip", "Raw bytes", "Packed", "Ratio", "Max error", "Where");
    size_t raw = 0;
    size_t packed = 0;
    double worst = 0;
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        double error = print_clip(sn_pack_clips(pack)[i], raw_size(&scene->clips[i]), unit);
        worst = error > worst ? error : worst;
        raw += raw_size(&scene->clips[i]);
        packed += sn_clip_size(sn_pack_clips(pack)[i]);
    }
    if (scene->clip_count > 1)
        printf("%-32s %11zu %10zu %6.1fx %8.4f mm\n", "All clips", raw, packed, (double)raw / (double)packed,
               1000 * worst);
    if (unit != 1)
        printf("The source has no unit, so its skeleton is taken to be 1.8 m: 1 m is %.4g of its units.\n", unit);
    if (worst > precision)
        printf("32-bit floats cannot hold %g mm at this size or distance from the origin; %.4g mm is held instead.\n",
               1000 * precision, 1000 * worst);
}
