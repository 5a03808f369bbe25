/* Quantises a section from its roots to its leaves, so that each channel repairs the error made above it. Where a point
 * still errs too much its mass is raised, and the frames are quantised again. */
#include "bake/encode/error_model.h"
#include "bake/encode/rows.h"

enum {
    VECTORS = SN_SPLINE_BLOCK / SN_LANES,
    KEY_PASSES = 6,
    ROW_PASSES = 60,
    REPAIRING_REFINEMENTS = 10,
    REFINEMENTS = 24,
    LOCAL_REFINEMENTS = 7,
    LONGEST_REPAIRED_CHAIN = 256
};

/* Found by measurement; size depends only weakly on each. Costs are in bits. */
#define FIRST_MASS 0.6F
#define NOMINAL_STEP 1.9F /* of a channel whose weight is 1 */
#define OWN_BIT_PRICE 0.5F
#define LANE_BIT_PRICE 1.2F
#define HYSTERESIS 2.0F
#define FOLDED_ERROR 0.45F  /* squared, in precisions */
#define MEETING_SHARE 0.02F /* of a tolerance, between the ends of a loop */

typedef struct fitter {
    sn_section *section;
    body_state *states[VECTORS];
    uint32_t frames[SN_SPLINE_BLOCK]; /* the last is repeated to fill the lanes */
    uint32_t frame_count, vectors;

    bool rows; /* as opposed to keys */
    uint32_t block, pass;
    row_order order;
    row_choice *choices; /* for each channel */
} fitter;

static void load_frames(fitter *f, uint32_t first, uint32_t stride, uint32_t count) {
    f->frame_count = count;
    f->vectors = sn_group_count(count);
    for (uint32_t i = 0; i < SN_SPLINE_BLOCK; i++) {
        uint32_t frame = first + (i < count ? i : count - 1) * stride;
        f->frames[i] = frame < f->section->intervals ? frame : f->section->intervals;
    }
    for (size_t v = 0; v < f->vectors; v++) model_load(f->section, f->states[v], f->frames + v * SN_LANES);
}

static void set_masses(const fitter *f) {
    for (size_t v = 0; v < f->vectors; v++)
        for (size_t i = 0; i < f->section->plan->member_count; i++)
            for (size_t set = 0; set < POINT_SETS; set++)
                f->states[v][i].masses[set] = wide_splat(f->section->bodies[i].masses[set]);
}

/* Both of these turn targets into the values that the sampler will give. */
static void quantise_keys(const fitter *f, sn_scalar *channel, float *values) {
    double step = sn_spline_step(channel->step);
    const double largest = (1 << (SN_SPLINE_MAX_WIDTH - 1)) - 1;
    for (size_t i = 0; i < f->frame_count; i++) {
        int32_t field = (int32_t)floor(dclamp(((double)values[i] - channel->constant) / step, -largest, largest) + 0.5);
        channel->fields[f->frames[i]] = field;
        values[i] = (float)(channel->constant + field * step);
    }
}

static void quantise_rows(const fitter *f, const sn_scalar *channel, float *values, const float *weights) {
    row_problem problem = {.order = &f->order, .channel = channel, .bit_price = 1};
    const int32_t *keys = channel->fields + sn_key_frame(f->section, f->block);
    uint32_t intervals = f->frame_count + 1;
    float step = sn_spline_step(channel->step);
    float first = channel->constant + (float)keys[0] * step;
    float slope = (float)(keys[intervals] - keys[0]) * step / (float)intervals;
    for (size_t row = 0; row < f->frame_count; row++) {
        problem.targets[row] = values[row] - first - slope * (float)(int32_t)(row + 1);
        problem.weights[row] = weights[row];
    }
    /* From the second pass the rest of the bundle is known, and making a row wider than it needs costs every lane. */
    row_choice *choice = &f->choices[channel->index];
    float cost = INFINITY;
    if (f->pass) {
        problem.bit_price = OWN_BIT_PRICE;
        problem.widening_price = LANE_BIT_PRICE * (float)channel->bundle_size - problem.bit_price;
        for (size_t i = 0; i < SN_SPLINE_BLOCK; i += SN_LANES) {
            wide room = wide_splat(0);
            for (size_t lane = 0; lane < channel->bundle_size; lane++)
                if (channel->bundle[lane] != channel)
                    room = wide_max(room, wide_load(f->choices[channel->bundle[lane]->index].widths + i));
            wide_store(problem.room + i, room);
        }
        cost = rows_present_cost(&problem, choice);
    }
    /* Leaving alone what has grown little worse keeps each repair from upsetting all the others. */
    if (f->pass < 2 || !(cost < choice->cost + HYSTERESIS)) rows_choose(&problem, cost, choice);
    for (size_t row = 0; row < f->frame_count; row++)
        values[row] = first + (slope * (float)(int32_t)(row + 1) + choice->values[row]);
}

static void quantise(const fitter *f, sn_scalar *channel, float *values, const float *weights) {
    if (f->rows)
        quantise_rows(f, channel, values, weights);
    else
        quantise_keys(f, channel, values);
    for (size_t i = f->frame_count; i < (size_t)f->vectors * SN_LANES; i++) values[i] = values[i - 1];
}

static void quantise_scalar(const fitter *f, size_t index, size_t k) {
    sn_body *body = &f->section->bodies[index];
    float values[SN_SPLINE_BLOCK];
    float weights[SN_SPLINE_BLOCK];
    for (size_t v = 0; v < f->vectors; v++) {
        wide_store(values + v * SN_LANES, model_target(body, &f->states[v][index], k));
        wide_store(weights + v * SN_LANES, f->states[v][index].weights[k]);
    }
    quantise(f, &body->scalars[k], values, weights);
    for (size_t v = 0; v < f->vectors; v++) {
        f->states[v][index].decoded[k] = wide_load(values + v * SN_LANES);
        model_add_error(&f->states[v][index], k);
    }
}

/* Morphs have no part in the model: their limits alone hold them. */
static void quantise_morphs(const fitter *f) {
    for (size_t i = 0; i < f->section->plan->morph_count; i++) {
        sn_scalar *morph = &f->section->morphs[i];
        if (morph->role != SN_SCALAR_MOVING) continue;
        float values[SN_SPLINE_BLOCK];
        float weights[SN_SPLINE_BLOCK];
        for (size_t lane = 0; lane < SN_SPLINE_BLOCK; lane++) {
            values[lane] = sn_scalar_value(morph, f->frames[lane]);
            weights[lane] = 0.1F / (morph->limit * morph->limit);
        }
        quantise(f, morph, values, weights);
    }
}

static void walk_down(const fitter *f, bool quantising) {
    const sn_section *section = f->section;
    for (size_t i = 0; i < section->plan->member_count; i++) {
        const sn_body *body = &section->bodies[i];
        for (size_t v = 0; v < f->vectors; v++) model_inherit(body, model_parent(f->states[v], body), &f->states[v][i]);
        for (size_t k = 0; quantising && k < SN_SCALARS; k++)
            if (body->scalars[k].role == SN_SCALAR_MOVING) quantise_scalar(f, i, k);
        for (size_t v = 0; v < f->vectors; v++)
            model_measure(section, body, model_parent(f->states[v], body), &f->states[v][i]);
    }
}

static bool exceeds(const fitter *f, size_t body, size_t set, float limit) {
    unsigned within = 0xFF;
    for (size_t v = 0; v < f->vectors; v++)
        within &= wide_signs(wide_less(f->states[v][body].errors[set], wide_splat(limit)));
    return within != 0xFF;
}

/* Gives whether any point errs too much, and marks the bodies that have such points. */
static bool raise_masses(const fitter *f, float everywhere, float at_fault) {
    bool any = false;
    for (size_t i = 0; i < f->section->plan->member_count; i++) {
        f->section->bodies[i].failing = false;
        for (size_t set = 0; set < POINT_SETS; set++) {
            if (!exceeds(f, i, set, 1)) continue;
            any = f->section->bodies[i].failing = true;
            for (size_t v = 0; v < f->vectors; v++) {
                body_state *state = &f->states[v][i];
                wide error = wide_min(state->errors[set], wide_splat(3));
                wide factor = wide_select(wide_less(error, wide_splat(1)), wide_splat(everywhere),
                                          wide_mul(error, wide_splat(everywhere * at_fault)));
                state->masses[set] = wide_min(wide_mul(state->masses[set], factor), wide_splat(1e5F));
            }
        }
    }
    return any;
}

static bool settle(fitter *f, uint32_t passes) {
    set_masses(f);
    for (f->pass = 0; f->pass < passes; f->pass++) {
        for (size_t v = 0; v < f->vectors; v++) model_weigh(f->section, f->states[v]);
        walk_down(f, true);
        if (f->pass < 3) quantise_morphs(f);
        bool failing = f->rows ? raise_masses(f, 1.04F, 1.1F * (1 + 0.04F * (float)f->pass)) : raise_masses(f, 1, 2);
        if (!failing && (f->pass || !f->rows)) return true;
    }
    return false;
}

/* Constants alone may use up only part of the precision. */
static bool folding_holds(fitter *f) {
    for (uint32_t first = 0; first <= f->section->intervals; first += SN_LANES * 2) {
        load_frames(f, first, 2, SN_LANES);
        walk_down(f, false);
        for (size_t i = 0; i < f->section->plan->member_count; i++)
            if (exceeds(f, i, OWN_POINTS, FOLDED_ERROR) || exceeds(f, i, SUBTREE_POINTS, 0.25F)) return false;
    }
    return true;
}

static void reset_masses(const sn_section *section) {
    for (size_t i = 0; i < section->plan->member_count; i++) {
        section->bodies[i].masses[OWN_POINTS] = FIRST_MASS;
        section->bodies[i].masses[SUBTREE_POINTS] = FIRST_MASS;
    }
}

static void set_step(sn_scalar *channel, float size) {
    float furthest = fmaxf(channel->high - channel->constant, channel->constant - channel->low);
    channel->finest_step =
        (int)clamp((float)sn_step_below(furthest / (1 << (SN_SPLINE_MAX_WIDTH - 2))) + 1, 0, SN_SPLINE_MAX_STEP);
    channel->step = (int)clamp((float)sn_step_below(size), (float)channel->finest_step, SN_SPLINE_MAX_STEP);
}

/* Keeps the steps of each part within the range that it can state. */
static void rebase_steps(const sn_section *section) {
    for (sn_part *part = section->parts; part < section->parts + section->part_count; part++) {
        part->step_base = SN_SPLINE_MAX_STEP_BASE;
        for (size_t i = 0; i < part->channel_count; i++)
            if (part->channels[i]->step < part->step_base) part->step_base = part->channels[i]->step;
        for (size_t i = 0; i < part->channel_count; i++)
            if (part->channels[i]->step >= part->step_base + SN_SPLINE_STEP_RANGE)
                part->channels[i]->step = part->step_base + SN_SPLINE_STEP_RANGE - 1;
    }
}

/* From each channel's mean weight over frames spread through the section. */
static void choose_steps(fitter *f) {
    sn_section *section = f->section;
    load_frames(f, 0, section->intervals / SN_SPLINE_BLOCK + 1,
                section->intervals / (section->intervals / SN_SPLINE_BLOCK + 1) + 1);
    set_masses(f);
    for (size_t v = 0; v < f->vectors; v++) model_weigh(section, f->states[v]);
    for (size_t i = 0; i < section->plan->member_count; i++) {
        for (size_t k = 0; k < SN_SCALARS; k++) {
            sn_scalar *channel = &section->bodies[i].scalars[k];
            if (channel->role != SN_SCALAR_MOVING) continue;
            float weight = 0;
            for (size_t v = 0; v < f->vectors; v++)
                weight += rows_sum(f->states[v][i].weights[k]) / (float)(SN_LANES * f->vectors);
            set_step(channel, fminf(section->margin * NOMINAL_STEP / sqrtf(weight), 1.98F * channel->limit));
        }
    }
    for (size_t i = 0; i < section->plan->morph_count; i++)
        if (section->morphs[i].role == SN_SCALAR_MOVING)
            set_step(&section->morphs[i], 1.98F * section->morphs[i].limit);
    rebase_steps(section);
}

/* Makes the steps finer on failing bodies and on `reach` moving bodies above each. Gives whether any could be. */
static bool refine_steps(const sn_section *section, uint32_t reach) {
    bool refined = false;
    for (size_t i = section->plan->member_count; i-- > 0;) {
        sn_body *body = &section->bodies[i];
        uint32_t left = body->failing ? reach + 1 : body->refining;
        bool moves = false;
        for (sn_scalar *scalar = body->scalars; left && scalar < body->scalars + SN_SCALARS; scalar++) {
            if (scalar->role != SN_SCALAR_MOVING || scalar->step == scalar->finest_step) continue;
            scalar->step--;
            moves = refined = true;
        }
        body->refining = 0;
        sn_body *parent = body->member->parent == SN_NONE ? NULL : &section->bodies[body->member->parent];
        if (parent && left - moves > parent->refining) parent->refining = left - moves;
    }
    rebase_steps(section);
    return refined;
}

/* A clip that ends as it starts stores one key for both, so that it loops without a seam. */
static bool ends_meet(const sn_section *section) {
    for (size_t i = 0; i < section->channel_count; i++) {
        const sn_scalar *channel = section->channels[i];
        if (fabsf(channel->values[0] - channel->values[section->intervals]) > MEETING_SHARE * channel->tolerance)
            return false;
    }
    return true;
}

static bool fit_keys(fitter *f) {
    sn_section *section = f->section;
    uint32_t count = section->block_count + !section->closed;
    f->rows = false;
    reset_masses(section);
    for (uint32_t first = 0; first < count; first += SN_SPLINE_BLOCK) {
        load_frames(f, first * section->block_length, section->block_length,
                    count - first < SN_SPLINE_BLOCK ? count - first : SN_SPLINE_BLOCK);
        if (!settle(f, KEY_PASSES)) return false;
    }
    for (size_t i = 0; section->closed && i < section->channel_count; i++)
        section->channels[i]->fields[section->intervals] = section->channels[i]->fields[0];
    return true;
}

/* The next block starts part of the way toward the masses that this one needed. */
static void carry_masses(const fitter *f) {
    for (size_t i = 0; i < f->section->plan->member_count; i++) {
        for (size_t set = 0; set < POINT_SETS; set++) {
            float *mass = &f->section->bodies[i].masses[set];
            float mean = 0;
            for (size_t v = 0; v < f->vectors; v++)
                mean += rows_sum(f->states[v][i].masses[set]) / (float)(SN_LANES * f->vectors);
            *mass = fmaxf(*mass * powf(0.8F * fminf(mean / *mass, 8), 0.3F), 0.03F);
        }
    }
}

static bool fit_block(fitter *f, uint32_t block) {
    sn_section *section = f->section;
    uint32_t intervals = sn_block_intervals(section, block);
    if (intervals == 1) return true;
    f->rows = true;
    f->block = block;
    f->order = rows_order(intervals);
    memset(f->choices, 0, section->channel_count * sizeof *f->choices);
    load_frames(f, sn_key_frame(section, block) + 1, 1, intervals - 1);
    if (!settle(f, ROW_PASSES)) return false;
    carry_masses(f);
    for (size_t i = 0; i < section->channel_count; i++) {
        sn_scalar *channel = section->channels[i];
        const row_choice *choice = &f->choices[channel->index];
        channel->codes[block] = (uint8_t)choice->code;
        for (size_t row = 0; row + 1 < intervals; row++) channel->fields[f->frames[row]] = (int32_t)choice->fields[row];
    }
    return true;
}

static bool fit_blocks(fitter *f) {
    for (uint32_t block = 0; block < f->section->block_count; block++)
        if (!fit_block(f, block)) return false;
    return true;
}

/* Those after the first `local` refinements reach all the way to the roots. */
static sn_outcome fit_with_refinements(fitter *f, uint32_t local, uint32_t most) {
    sn_section *section = f->section;
    section->closed = !section->strict && ends_meet(section);
    reset_masses(section);
    choose_steps(f);
    bool bundled = false;
    for (uint32_t refinements = 0; refinements < most; refinements++) {
        if (fit_keys(f)) {
            if (!bundled && !sn_section_bundle(section)) return SN_OUTCOME_FAILED;
            bundled = true;
            if (fit_blocks(f)) return SN_OUTCOME_DONE;
        }
        if (!refine_steps(section, refinements < local ? 1 + refinements * refinements / 4 : SN_MAX_NODES)) break;
    }
    return SN_OUTCOME_SPLIT;
}

/* The most moving bodies between a root and a leaf. */
static uint32_t longest_moving_chain(const sn_section *section) {
    uint32_t longest = 0;
    for (sn_body *body = section->bodies; body < section->bodies + section->plan->member_count; body++) {
        bool moves = false;
        for (size_t k = 0; k < SN_SCALARS; k++) moves |= body->scalars[k].role == SN_SCALAR_MOVING;
        body->chain_length =
            moves + (body->member->parent == SN_NONE ? 0 : section->bodies[body->member->parent].chain_length);
        if (body->chain_length > longest) longest = body->chain_length;
    }
    return longest;
}

/* Down a chain of hundreds of nodes, repairs feed on one another and never settle. Each node then stands alone, and
 * the error at the tip is the sum of all above it. */
static sn_outcome fit_channels(fitter *f) {
    sn_outcome outcome = SN_OUTCOME_SPLIT;
    if (longest_moving_chain(f->section) <= LONGEST_REPAIRED_CHAIN)
        outcome = fit_with_refinements(f, REPAIRING_REFINEMENTS, REPAIRING_REFINEMENTS);
    if (outcome != SN_OUTCOME_SPLIT) return outcome;
    for (size_t i = 0; i < f->section->plan->member_count; i++) f->section->bodies[i].gain = 0;
    return fit_with_refinements(f, LOCAL_REFINEMENTS, REFINEMENTS);
}

sn_outcome SN_WIDE(sn_section_fit)(sn_section *section) {
    fitter f = {.section = section};
    size_t stride = (size_t)section->plan->member_count + 1;
    body_state *states = sn_alloc_raw(&section->arena.allocator, VECTORS * stride, sizeof *states, section->error);
    if (!states) return SN_OUTCOME_FAILED;
    for (size_t v = 0; v < VECTORS; v++) f.states[v] = states + v * stride + 1;

    float share = SN_FOLD_SHARE;
    do sn_section_fold(section, share);
    while (!folding_holds(&f) && (share *= 0.6F) > 1e-4F);

    sn_outcome outcome = SN_OUTCOME_FAILED;
    if (sn_section_list_channels(section) &&
        (f.choices = sn_section_alloc(section, section->channel_count, sizeof *f.choices)))
        outcome = section->channel_count ? fit_channels(&f) : SN_OUTCOME_DONE;
    sn_free(states);
    return outcome;
}
