/* Lays out a fitted section as a page, and a clip's pages under their head. */
#include "bake/encode/section.h"
#include "base/checksum.h"

/* Writes to zeroed bytes, or with NULL only counts. */
typedef struct writer {
    uint8_t *bytes;
    size_t bit;
} writer;

static size_t written(const writer *w) { return (w->bit + 7) / 8; }

static void put_bits(writer *w, uint32_t value, unsigned width) {
    uint64_t bits = (value & (((uint64_t)1 << width) - 1)) << w->bit % 8;
    for (size_t byte = w->bit / 8; w->bytes && bits; bits >>= 8) w->bytes[byte++] |= (uint8_t)bits;
    w->bit += width;
}

static void put_float(writer *w, float value) { put_bits(w, sn_load_u32(&value), 32); }

static void put_at(const writer *w, size_t byte, size_t value, unsigned width) {
    put_bits(&(writer){w->bytes, 8 * byte}, (uint32_t)value, width);
}

/* Pads to a whole number of units from `origin`, and gives that number. */
static size_t pad_to_unit(writer *w, size_t origin, unsigned unit) {
    size_t size = sn_align_up(written(w) - origin, (size_t)1 << unit);
    w->bit = 8 * (origin + size);
    return size >> unit;
}

static void end_byte(writer *w) { pad_to_unit(w, 0, 0); }

/* The constants of up to three rows. */
typedef struct constant_set {
    float values[3 * SN_LANES];
} constant_set;

static bool has_constants(const constant_set *set) {
    for (size_t i = 0; i < SN_COUNT_OF(set->values); i++)
        if (set->values[i] != 0) return true;
    return false;
}

static void put_constants(writer *w, const constant_set *set, size_t rows) {
    float largest = 0;
    unsigned lanes = 0;
    for (size_t i = 0; i < rows * SN_LANES; i++) {
        lanes |= (unsigned)(set->values[i] != 0) << i % SN_LANES;
        largest = fmaxf(largest, fabsf(set->values[i]));
    }
    double step = sn_constant_step(largest);
    bool two_words = false;
    for (size_t i = 0; i < rows * SN_LANES; i++) two_words |= set->values[i] / step != round(set->values[i] / step);
    put_bits(w, lanes, 8);
    put_bits(w, (uint32_t)sn_step_below((float)step) | two_words, 8);
    for (size_t word = !two_words; word < 2; word++) {
        for (size_t i = 0; i < rows * SN_LANES; i++) {
            double coarse = floor(set->values[i] / step + 0.5);
            double fine = fmin(round((set->values[i] / step - coarse) * 65536), INT16_MAX);
            if (lanes >> i % SN_LANES & 1) put_bits(w, (uint32_t)(int32_t)(word ? coarse : fine), 16);
        }
    }
}

/* Writes the constants of a group's rotations, or else all its others, and gives its flags. */
static unsigned put_group(writer *w, const sn_section *section, uint32_t group, bool rotations) {
    enum { AXES = 3, TURN, SETS };
    size_t index = group - section->plan->first_group;
    constant_set sets[SETS] = {0};
    unsigned flags = 0;
    for (size_t lane = 0; lane < SN_LANES; lane++) {
        const sn_body *body = section->group_bodies[index][lane];
        float frames[2][3] = {0};
        if (body) vec3_store(body->axes, frames[0]);
        if (body) vec3_store(body->turn, frames[1]);
        for (size_t k = 0; k < 6; k++) sets[AXES + k / 3].values[k % 3 * SN_LANES + lane] = frames[k / 3][k % 3];
        for (size_t k = 0; k < SN_SCALARS; k++) {
            const sn_scalar *scalar = section->slots[index][k][lane];
            if (!scalar) continue;
            sets[k / 3].values[k % 3 * SN_LANES + lane] = scalar->constant;
            if (scalar->role == SN_SCALAR_MOVING) flags |= (unsigned)SN_SPLINE_ANIMATED << k / 3;
        }
    }
    static const uint8_t order[SETS] = {SN_CHANNEL_ROTATION, TURN, AXES, SN_CHANNEL_POSITION, SN_CHANNEL_SCALE};
    for (size_t i = 0; i < SETS; i++) {
        bool turns = flags & (SN_SPLINE_ANIMATED | SN_SPLINE_CONSTANT) << SN_CHANNEL_ROTATION;
        if (!has_constants(&sets[order[i]]) || (order[i] == AXES && !turns)) continue;
        flags |= (unsigned)SN_SPLINE_CONSTANT << order[i];
        if (rotations == (i == 0))
            put_constants(w, &sets[order[i]], group < sn_group_count(section->plan->skeleton->node_count) ? 3 : 1);
    }
    return flags;
}

static unsigned bundle_width(const sn_scalar *first, uint32_t frame) {
    int32_t widest = 0;
    bool any = false;
    for (size_t lane = 0; lane < first->bundle_size; lane++) {
        int32_t field = first->bundle[lane]->fields[frame];
        widest |= field < 0 ? ~field : field;
        any |= field != 0;
    }
    return widest ? sn_field_width(widest) : any;
}

static void put_fields(writer *w, const sn_part *part, uint32_t frame, const uint8_t *widths) {
    for (size_t i = 0; i < part->channel_count; i++)
        put_bits(w, (uint32_t)part->channels[i]->fields[frame], widths[i / SN_LANES]);
    end_byte(w);
}

static void put_row(writer *w, const sn_part *part, uint32_t frame) {
    uint8_t widths[SN_SPLINE_MAX_BUNDLES];
    for (size_t i = 0; i < part->channel_count; i += SN_LANES) {
        unsigned nibble = 0;
        for (unsigned needed = bundle_width(part->channels[i], frame); sn_spline_widths[nibble] < needed;) nibble++;
        widths[i / SN_LANES] = sn_spline_widths[nibble];
        put_bits(w, nibble, 4);
    }
    end_byte(w);
    put_fields(w, part, frame, widths);
}

/* Fails if a row is too long for the unit. */
static bool put_block(writer *w, const sn_section *section, const sn_part *part, uint32_t block, unsigned unit) {
    uint32_t intervals = sn_block_intervals(section, block);
    if (intervals == 1) return true;
    size_t lengths = written(w);
    w->bit += 8 * (size_t)(intervals - 2);
    for (size_t i = 0; i < sn_align_up(part->channel_count, SN_LANES); i++)
        put_bits(w, i < part->channel_count ? part->channels[i]->codes[block] : 0, 2);
    for (uint32_t row = 0; row + 1 < intervals; row++) {
        size_t start = written(w);
        put_row(w, part, sn_key_frame(section, block) + row + 1);
        if (row + 2 == intervals) break;
        size_t length = pad_to_unit(w, start, unit);
        if (length > UINT8_MAX) return false;
        put_at(w, lengths + row, length, 8);
    }
    return true;
}

/* Fails if an offset or a length is too large for the unit. */
static bool put_frames(writer *w, const sn_section *section, const sn_part *part, const uint8_t *key_widths,
                       unsigned unit) {
    size_t table = written(w);
    w->bit += 16 * ((size_t)section->block_count + 1);
    for (uint32_t key = 0; key <= section->block_count - section->closed; key++) {
        size_t offset = pad_to_unit(w, table, unit);
        if (offset > UINT16_MAX) return false;
        put_at(w, table + 2 * (size_t)key, offset, 16);
        if (!key && section->closed) put_at(w, table + 2 * (size_t)section->block_count, offset, 16);
        put_fields(w, part, sn_key_frame(section, key), key_widths);
        if (key < section->block_count && !put_block(w, section, part, key, unit)) return false;
    }
    return true;
}

/* Gives the bytes in a key. */
static size_t put_channels(writer *w, const sn_section *section, const sn_part *part, uint8_t *key_widths) {
    size_t key_bits = 0;
    for (size_t i = 0; i < part->channel_count; i += SN_LANES) {
        unsigned width = 0;
        for (uint32_t key = 0; key <= section->block_count; key++) {
            unsigned needed = bundle_width(part->channels[i], sn_key_frame(section, key));
            if (needed > width) width = needed;
        }
        put_bits(w, key_widths[i / SN_LANES] = (uint8_t)width, 8);
        key_bits += (size_t)width * part->channels[i]->bundle_size;
    }
    for (size_t i = 0; i < sn_align_up(part->channel_count, SN_LANES); i++) {
        const sn_scalar *channel = i < part->channel_count ? part->channels[i] : NULL;
        uint32_t slot = channel ? channel->slot : SN_SPLINE_MAX_ROWS * SN_LANES;
        put_bits(w, section->arcs ? slot - slot % SN_LANES + sn_spline_pair_lane(slot % SN_LANES) : slot, 10);
        put_bits(w, channel ? (uint32_t)(channel->step - part->step_base) : 0, 6);
    }
    return (key_bits + 7) / 8;
}

static bool has_broad_rows(const sn_section *section, const sn_part *part) {
    for (size_t i = 0; i < part->channel_count; i++) {
        const int32_t *fields = part->channels[i]->fields;
        for (uint32_t frame = 0; frame < section->intervals; frame++)
            if ((fields[frame] < INT16_MIN || fields[frame] > INT16_MAX) && frame % section->block_length) return true;
    }
    return false;
}

static void put_part(writer *w, const sn_section *section, const sn_part *part) {
    size_t start = written(w);
    w->bit += 8 * (SN_SPLINE_PART_HEADER_SIZE + (size_t)part->group_count);
    uint8_t key_widths[SN_SPLINE_MAX_BUNDLES];
    size_t key_size = put_channels(w, section, part, key_widths);
    size_t rotation_constants = written(w);
    for (uint32_t i = 0; i < part->group_count; i++) put_group(w, section, part->first_group + i, true);
    size_t constants = written(w);
    for (uint32_t i = 0; i < part->group_count; i++)
        put_at(w, start + SN_SPLINE_PART_HEADER_SIZE + i, put_group(w, section, part->first_group + i, false), 8);
    size_t constants_size = written(w) - constants;
    unsigned unit = 0;
    if (part->channel_count) {
        while (!put_frames(&(writer){NULL, w->bit}, section, part, key_widths, unit)) unit++;
        put_frames(w, section, part, key_widths, unit);
    }
    writer header = {w->bytes, 8 * start};
    put_bits(&header, (uint32_t)(written(w) - start), 32);
    put_bits(&header, part->channel_count, 16);
    put_bits(&header, (uint32_t)key_size, 16);
    put_bits(&header, (uint32_t)(constants - rotation_constants), 16);
    put_bits(&header, (uint32_t)constants_size, 16);
    put_bits(&header, part->group_count, 8);
    put_bits(&header, part->row_count, 8);
    put_bits(&header, unit, 7);
    put_bits(&header, has_broad_rows(section, part), 1);
    put_bits(&header, (uint32_t)part->step_base, 8);
}

size_t sn_section_write(const sn_section *section, uint8_t *bytes) {
    writer w = {bytes, 0};
    put_float(&w, section->rate);
    put_bits(&w, section->intervals, 16);
    put_bits(&w, section->block_length, 8);
    put_bits(&w, section->arcs, 8);
    for (size_t frame = 0; section->rate == 0 && frame <= section->intervals; frame++)
        put_float(&w, (float)(section->times[frame] - section->times[0]));
    for (uint32_t i = 0; i < section->part_count; i++) put_part(&w, section, &section->parts[i]);
    return written(&w);
}

/* Lanes that have no node or morph may be written freely, since they get what they hold already. */
static unsigned free_lanes(const sn_plan *plan, uint32_t group, size_t channel) {
    uint32_t node_groups = sn_group_count(plan->skeleton->node_count);
    if (group >= node_groups && channel) return 0xFF;
    uint32_t used = group < node_groups ? plan->skeleton->node_count - group * SN_LANES
                                        : plan->skeleton->morph_count - (group - node_groups) * SN_LANES;
    return used < SN_LANES ? 0xFFU << used & 0xFF : 0;
}

static void put_coverage(writer *w, const sn_plan *plan, bool *whole) {
    *whole = true;
    for (uint32_t group = plan->first_group; group < plan->end_group; group++) {
        for (size_t channel = 0; channel < 3; channel++) {
            unsigned lanes = plan->coverage[group][channel];
            bool full = (lanes | free_lanes(plan, group, channel)) == 0xFF;
            put_bits(w, full ? 0xFF : lanes, 8);
            *whole &= full;
        }
    }
}

size_t sn_write_head(const sn_plan *plan, const sn_page_list *lists, size_t list_count, uint8_t *bytes) {
    size_t page_count = 0;
    sn_worst worst = {0};
    for (size_t i = 0; i < list_count; i++) {
        page_count += lists[i].count;
        if (lists[i].worst.error > worst.error) worst = lists[i].worst;
    }
    bool whole;
    put_coverage(&(writer){0}, plan, &whole);
    writer w = {bytes, 0};
    put_bits(&w, (uint32_t)page_count, 32);
    put_float(&w, (float)worst.error);
    put_float(&w, (float)worst.time);
    put_bits(&w, worst.node, 16);
    put_bits(&w, plan->first_group, 16);
    put_bits(&w, plan->end_group, 16);
    put_bits(&w, !whole, 8);
    size_t offset = 0;
    for (size_t i = 0; i < list_count; i++) {
        for (size_t page = 0, start = 0; page < lists[i].count; start = lists[i].entries[page++].end) {
            const struct sn_page_entry *entry = &lists[i].entries[page];
            uint64_t time = sn_load_u64(&entry->time);
            put_bits(&w, (uint32_t)time, 32);
            put_bits(&w, (uint32_t)(time >> 32), 32);
            put_bits(&w, (uint32_t)(offset += entry->end - start), 32);
            put_bits(&w, bytes ? (uint32_t)sn_checksum(lists[i].bytes + start, entry->end - start, 0) : 0, 32);
        }
    }
    if (!whole) put_coverage(&w, plan, &whole);
    return written(&w);
}
