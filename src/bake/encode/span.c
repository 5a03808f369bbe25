/* Encodes a run of keys as one page, or if that cannot hold it, each half in turn. Every page is sampled as the
 * runtime will sample it, and is kept only if it holds the bound. */
#include "bake/encode/section.h"

/* Between the probes the error can be a little more than at them. */
#define BETWEEN_ALLOWANCE 4.6
/* Chords are quicker to sample than arcs. They are tried if each strays by less than the first of these, in its
 * tolerances, and kept if the pose errs by less than the second, in precisions. */
#define CHORD_TOLERANCES 6
#define CHORD_ALLOWANCE 2.5
/* Of the precision: what the fitter aims at, and what a page may reach. The rest is for other processors' rounding. */
#define FIRST_MARGIN 0.988F
#define LAST_SHARE 0.998

/* Rounding is seldom at its worst, so room is made for all of it only when even a short page fails without. */
#define USUAL_NOISE 0.25F

enum { ATTEMPTS = 4, MAX_PAGE_SIZE = 128 * 1024, MAX_HALVINGS = 12 };

typedef struct span_job {
    const sn_plan *plan;
    const sn_allocator *allocator;
    const sn_workspace *poses;
    sn_page_list *pages;
    sn_error *error;
} span_job;

/* A page's largest errors, in precisions. */
typedef struct page_error {
    double at_keys, between;
    sn_worst worst;
} page_error;

/* Whether some rotation's chord strays from its arc by enough to be worth the sampler's time. */
static bool needs_arcs(const sn_section *section) {
    for (uint32_t i = 0; i < section->plan->member_count; i++) {
        const sn_scalar *scalars = section->bodies[i].scalars + SN_SCALAR_ROTATION;
        if (scalars->role == SN_SCALAR_EXACT || !scalars->stride) continue;
        for (size_t frame = 0; frame < section->intervals; frame++) {
            sn_vec3 from = {scalars[0].values[frame], scalars[1].values[frame], scalars[2].values[frame]};
            sn_vec3 to = {scalars[0].values[frame + 1], scalars[1].values[frame + 1], scalars[2].values[frame + 1]};
            float change = vec3_distance(from, to);
            float size = vec3_length(from) + change / 2;
            if (size * change * change / (4 * (1 + size * size)) >
                CHORD_TOLERANCES * scalars->tolerance * (1 + size * size))
                return true;
        }
    }
    return false;
}

static double error_at(sn_section *section, const uint8_t *page, double time, sn_worst *worst) {
    const sn_plan *plan = section->plan;
    sn_clip clip = {.skeleton = plan->skeleton, .additive = plan->clip->additive};
    sn_spline_head head = {
        .first_group = plan->first_group, .end_group = plan->end_group, .coverage = plan->coverage[plan->first_group]};
    sn_section_sample_source(section, time);
    sn_plan_copy_pose(plan, section->source, section->decoded);
    SN_WIDE_PICK(section->decoded->simd, sn_spline_sample_page)
    (&clip, &head, page, time - section->times[0], section->decoded);
    return sn_section_compare(section, time, worst);
}

static page_error measure_page(sn_section *section, const uint8_t *page) {
    page_error v = {0};
    for (size_t key = 0; key < section->key_count; key++)
        v.at_keys = fmax(v.at_keys, error_at(section, page, section->keys[key], &v.worst));
    size_t probes = section->curved ? 3 : 1;
    for (size_t frame = 0; frame < section->intervals; frame++) {
        double length = (section->times[frame + 1] - section->times[frame]) / (double)(probes + 1);
        for (size_t probe = 1; probe <= probes; probe++)
            v.between = fmax(v.between, error_at(section, page, section->times[frame] + length * (double)probe, NULL));
    }
    return v;
}

/* Writes the page after those in the list, without adding it yet. */
static sn_outcome write_page(const span_job *job, sn_section *section, size_t *size, page_error *v) {
    sn_page_list *pages = job->pages;
    *size = sn_section_write(section, NULL);
    if (*size > MAX_PAGE_SIZE && section->intervals > SN_SPLINE_BLOCK) return SN_OUTCOME_SPLIT;
    uint8_t *bytes =
        sn_reserve(job->allocator, pages->bytes, sn_page_list_size(pages) + *size + SN_SPLINE_PADDING, 1, job->error);
    if (!bytes) return SN_OUTCOME_FAILED;
    pages->bytes = bytes;
    uint8_t *page = memset(bytes + sn_page_list_size(pages), 0, *size + SN_SPLINE_PADDING);
    sn_section_write(section, page);
    *v = measure_page(section, page);
    return SN_OUTCOME_DONE;
}

static sn_outcome attempt_page(const span_job *job, sn_section *section, size_t *size, page_error *v) {
    if (!sn_section_create_bodies(section)) return SN_OUTCOME_FAILED;
    sn_outcome outcome = sn_section_choose_frames(section);
    if (outcome == SN_OUTCOME_DONE) outcome = sn_section_sample(section);
    if (outcome == SN_OUTCOME_DONE) outcome = SN_WIDE_PICK(sn_simd_resolve(SN_SIMD_BEST), sn_section_fit)(section);
    if (outcome != SN_OUTCOME_DONE) return outcome;
    section->arcs = needs_arcs(section);
    outcome = write_page(job, section, size, v);
    if (outcome != SN_OUTCOME_DONE || section->arcs || v->between < CHORD_ALLOWANCE + section->curved) return outcome;
    section->arcs = true;
    return write_page(job, section, size, v);
}

static sn_outcome add_page(const span_job *job, double time, size_t size, sn_worst worst) {
    sn_page_list *pages = job->pages;
    void *entries = sn_reserve(job->allocator, pages->entries, pages->count + 1, sizeof *pages->entries, job->error);
    if (!entries) return SN_OUTCOME_FAILED;
    pages->entries = entries;
    pages->entries[pages->count] = (struct sn_page_entry){time, sn_page_list_size(pages) + size};
    pages->count++;
    if (worst.error > pages->worst.error) pages->worst = worst;
    pages->abandoned = sn_page_list_size(pages) >= job->plan->source_size;
    return SN_OUTCOME_DONE;
}

/* What is known of why a page failed. */
typedef struct page_failure {
    bool noisy;
    bool one_interval; /* so a shorter page would fail too */
} page_failure;

static sn_outcome encode_page(const span_job *job, const double *keys, size_t count, float noise, page_failure *seen) {
    sn_section settings = {.plan = job->plan,
                           .arena = {.allocator = *job->allocator},
                           .error = job->error,
                           .source = job->poses->source,
                           .decoded = job->poses->decoded,
                           .chord_ends = job->poses->chord_ends,
                           .keys = keys,
                           .key_count = count,
                           .margin = FIRST_MARGIN,
                           .noise = noise,
                           .curved = job->plan->curved};
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        sn_section section = settings;
        size_t size = 0;
        page_error v = {0};
        sn_outcome outcome = attempt_page(job, &section, &size, &v);
        sn_arena_free(&section.arena);
        *seen = (page_failure){section.noisy, section.block_count && section.intervals == 1};
        if (outcome != SN_OUTCOME_DONE) return outcome;
        double excess = fmax(v.at_keys / LAST_SHARE, v.between / BETWEEN_ALLOWANCE);
        if (excess <= 1) return add_page(job, keys[0], size, v.worst);
        /* What no tighter fit will cure comes from keys off the grid, or from a turn that frames cannot tell. */
        settings.strict = attempt > 0;
        settings.uneven |= v.at_keys > 1.25;
        settings.curved |= v.between > 2 * BETWEEN_ALLOWANCE;
        settings.margin *= (float)fmax(0.98 / excess, 0.7);
    }
    return SN_OUTCOME_SPLIT;
}

static bool encode_keys(const span_job *job, const double *keys, size_t count, int halvings) {
    if (job->pages->abandoned) return true;
    page_failure seen;
    sn_outcome outcome = encode_page(job, keys, count, USUAL_NOISE, &seen);
    if (outcome == SN_OUTCOME_SPLIT && seen.noisy && count <= 2 * SN_SPLINE_BLOCK + 1)
        outcome = encode_page(job, keys, count, 1, &seen);
    if (outcome != SN_OUTCOME_SPLIT) return outcome == SN_OUTCOME_DONE;
    if (count > 2)
        return encode_keys(job, keys, count / 2 + 1, 0) && encode_keys(job, keys + count / 2, count - count / 2, 0);
    const double halves[3] = {keys[0], (keys[0] + keys[1]) / 2, keys[1]};
    job->pages->abandoned = seen.one_interval || halvings == MAX_HALVINGS;
    return encode_keys(job, halves, 2, halvings + 1) && encode_keys(job, halves + 1, 2, halvings + 1);
}

bool sn_workspace_create(sn_workspace *poses, const sn_skeleton *skeleton, const sn_allocator *allocator,
                         sn_error *error) {
    sn_pose **const all[] = {&poses->source, &poses->decoded, &poses->chord_ends[0], &poses->chord_ends[1],
                             &poses->no_difference};
    size_t size = sn_pose_size(skeleton);
    poses->memory = sn_alloc_raw(allocator, SN_COUNT_OF(all), size, error);
    if (!poses->memory) return false;
    for (size_t i = 0; i < SN_COUNT_OF(all); i++) *all[i] = sn_pose_init(poses->memory + i * size, skeleton);
    sn_pose_clear(poses->no_difference);
    return true;
}

bool sn_encode_span(const sn_plan *plan, size_t span, const sn_workspace *poses, const sn_allocator *allocator,
                    sn_page_list *pages, sn_error *error) {
    span_job job = {plan, allocator, poses, pages, error};
    sn_plan_copy_pose(plan, plan->clip->additive ? poses->no_difference : plan->skeleton->rest, poses->source);
    sn_tracks_sample(plan->steady, plan->steady_count, 0, poses->source);
    size_t first = sn_plan_span_start(plan, span);
    return encode_keys(&job, plan->keys + first, sn_plan_span_start(plan, span + 1) - first + 1, 0);
}
