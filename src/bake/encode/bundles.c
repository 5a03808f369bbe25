/* Divides a section's channels into parts, and those of each part into bundles of like activity. */
#include "bake/encode/section.h"

#include <stdlib.h>

enum { SWAP_REACH = 48, SWAP_PASSES = 2 };

static bool set_moves(sn_scalar *(*rows)[SN_LANES]) {
    for (size_t i = 0; i < 3 * SN_LANES; i++) {
        const sn_scalar *scalar = rows[i / SN_LANES][i % SN_LANES];
        if (scalar && scalar->role == SN_SCALAR_MOVING) return true;
    }
    return false;
}

static bool add_row(sn_section *section, sn_part *part, sn_scalar **row) {
    for (uint32_t lane = 0; lane < SN_LANES; lane++) {
        sn_scalar *scalar = row[lane];
        if (!scalar || scalar->role != SN_SCALAR_MOVING) continue;
        scalar->slot = part->row_count * SN_LANES + lane;
        scalar->index = section->channel_count++;
        part->channels[part->channel_count++] = scalar;
        if (!(scalar->fields = sn_section_alloc(section, section->intervals + 1, sizeof *scalar->fields)) ||
            !(scalar->codes = sn_section_alloc(section, section->block_count, 1)))
            return false;
    }
    part->row_count++;
    return true;
}

bool sn_section_list_channels(sn_section *section) {
    const sn_plan *plan = section->plan;
    uint32_t groups = plan->end_group - plan->first_group;
    if (!(section->parts = sn_section_alloc(section, groups, sizeof *section->parts)) ||
        !(section->channels = sn_section_alloc(section, (size_t)plan->member_count * SN_SCALARS + plan->morph_count,
                                               sizeof(sn_scalar *))))
        return false;
    sn_part *part = NULL;
    for (uint32_t i = 0; i < groups; i++) {
        size_t rows_each = plan->first_group + i < sn_group_count(plan->skeleton->node_count) ? 3 : 1;
        bool moves[3];
        size_t rows = 0;
        for (size_t set = 0; set < 3; set++) rows += rows_each * (moves[set] = set_moves(section->slots[i] + 3 * set));
        if (!part || part->group_count == SN_SPLINE_MAX_GROUPS || part->row_count + rows > SN_SPLINE_MAX_ROWS) {
            part = &section->parts[section->part_count++];
            *part =
                (sn_part){.first_group = plan->first_group + i, .channels = section->channels + section->channel_count};
        }
        part->group_count++;
        for (size_t k = 0; k < SN_SCALARS; k++)
            if (moves[k / 3] && k % 3 < rows_each && !add_row(section, part, section->slots[i][k])) return false;
    }
    return true;
}

/* A channel's likely width at each frame, in quarter bits. */
typedef struct profile {
    sn_scalar *channel;
    uint8_t *widths;
    uint32_t total;
} profile;

static uint8_t quarter_bits(float steps) {
    float size = clamp(1 + 2 * fabsf(steps), 1, 1e9F);
    return (uint8_t)((sn_load_u32(&size) - (127U << 23)) >> 21);
}

static void find_profile(const sn_section *section, profile *p) {
    const sn_scalar *channel = p->channel;
    float per_step = 1 / sn_spline_step(channel->step);
    float furthest = 0;
    for (uint32_t block = 0; block < section->block_count; block++) {
        uint32_t n = sn_block_intervals(section, block);
        const float *values = channel->values + sn_key_frame(section, block);
        furthest = fmaxf(furthest, fmaxf(fabsf(values[0] - channel->constant), fabsf(values[n] - channel->constant)));
        float residuals[SN_SPLINE_BLOCK];
        for (size_t level = 0; level < SN_SPLINE_LEVELS; level++) {
            for (uint32_t frame = 1; frame < n; frame++) {
                const sn_spline_tap *tap = sn_spline_tap_at(n, frame);
                if (sn_tap_level(tap, frame) != level) continue;
                float residual = values[frame] - values[0] - (values[n] - values[0]) * (float)frame / (float)n;
                for (size_t above = 0; above < level; above++)
                    residual -= tap->weights[above] * residuals[tap->rows[above]];
                residuals[frame - 1] = residual;
                p->widths[sn_key_frame(section, block) + frame] = quarter_bits(residual * per_step);
            }
        }
    }
    for (uint32_t key = 0; key <= section->block_count - section->closed; key++)
        p->widths[sn_key_frame(section, key)] =
            (uint8_t)(4 * sn_field_width((int32_t)clamp(furthest * per_step, 0, 1e9F)));
    for (uint32_t frame = 0; frame <= section->intervals; frame++) p->total += p->widths[frame];
}

static int by_total(const void *left, const void *right) {
    const profile *a = left;
    const profile *b = right;
    if (a->total != b->total) return a->total < b->total ? -1 : 1;
    return a->channel->index < b->channel->index ? -1 : 1;
}

typedef struct bundling {
    profile *profiles;
    profile *others; /* for each channel: the widest of the rest of its bundle */
    size_t count, frames;
} bundling;

static size_t bundle_size(const bundling *b, size_t member) {
    size_t left = b->count - (member - member % SN_LANES);
    return left < SN_LANES ? left : SN_LANES;
}

static void find_others(const bundling *b, size_t member) {
    size_t first = member - member % SN_LANES;
    size_t end = first + bundle_size(b, member);
    size_t frames = b->frames;
    for (size_t i = first; i < end; i++) {
        uint8_t *restrict widest = memset(b->others[i].widths, 0, frames);
        for (size_t other = first; other < end; other++) {
            const uint8_t *restrict widths = b->profiles[other].widths;
            if (other == i) continue;
            for (size_t frame = 0; frame < frames; frame++)
                widest[frame] = widths[frame] > widest[frame] ? widths[frame] : widest[frame];
        }
        uint32_t total = 0;
        for (size_t frame = 0; frame < frames; frame++) total += widest[frame];
        b->others[i].total = total;
    }
}

/* Twice the cost of a bundle with `channel` in `place`: twice the larger of two is their sum plus their difference. */
static int64_t cost_with(const bundling *b, size_t place, size_t channel) {
    const uint8_t *widest = b->others[place].widths;
    const uint8_t *widths = b->profiles[channel].widths;
    int difference = 0;
    for (size_t frame = 0; frame < b->frames; frame++) difference += abs(widest[frame] - widths[frame]);
    return (int64_t)bundle_size(b, place) * (b->others[place].total + b->profiles[channel].total + difference);
}

static void improve_by_swaps(const bundling *b) {
    for (size_t first = 0; first < b->count; first += SN_LANES) find_others(b, first);
    for (size_t turn = 0; turn < SWAP_PASSES * b->count; turn++) {
        size_t i = turn % b->count;
        size_t best = i;
        int64_t best_change = 0;
        int64_t own = cost_with(b, i, i);
        int64_t theirs = 0;
        size_t first = i > SWAP_REACH ? i - i % SN_LANES - SWAP_REACH : 0;
        for (size_t j = first; j < b->count && j < i + SWAP_REACH; j++) {
            if (j / SN_LANES == i / SN_LANES) continue;
            if (j % SN_LANES == 0) theirs = cost_with(b, j, j);
            int64_t change = cost_with(b, i, j) + cost_with(b, j, i) - own - theirs;
            if (change < best_change) {
                best_change = change;
                best = j;
            }
        }
        if (best == i) continue;
        profile moved = b->profiles[i];
        b->profiles[i] = b->profiles[best];
        b->profiles[best] = moved;
        find_others(b, i);
        find_others(b, best);
    }
}

static bool bundle_part(sn_section *section, sn_part *part) {
    bundling b = {.count = part->channel_count, .frames = sn_align_up(section->intervals + 1, 16)};
    uint8_t *widths = sn_section_alloc(section, 2 * b.count, b.frames);
    if (!widths || !(b.profiles = sn_section_alloc(section, 2 * b.count, sizeof(profile)))) return false;
    b.others = b.profiles + b.count;
    for (size_t i = 0; i < b.count; i++) {
        b.profiles[i] = (profile){part->channels[i], widths + i * b.frames, 0};
        b.others[i].widths = widths + (b.count + i) * b.frames;
        find_profile(section, &b.profiles[i]);
    }
    qsort(b.profiles, b.count, sizeof(profile), by_total);
    improve_by_swaps(&b);
    for (size_t i = 0; i < b.count; i++) {
        part->channels[i] = b.profiles[i].channel;
        part->channels[i]->bundle = part->channels + (i - i % SN_LANES);
        part->channels[i]->bundle_size = (uint32_t)bundle_size(&b, i);
    }
    return true;
}

bool sn_section_bundle(sn_section *section) {
    for (uint32_t i = 0; i < section->part_count; i++)
        if (!bundle_part(section, &section->parts[i])) return false;
    return true;
}
