/* Finds each take's layers, and which curves they bind to which properties. No keys are read yet. */
#include "formats/fbx/file.h"

/* Seconds. The SDK writes the largest time there is for "no end". */
static const double LONGEST_STATED_TAKE = 1e7;

typedef struct take_reader {
    fbx_file *file;
    fbx_document *document;
    fbx_take *take;
    fbx_take **end; /* of the file's list */
    bool has_curves;
} take_reader;

static void set_span(const take_reader *r, double start_ticks, double stop_ticks) {
    double start = start_ticks / r->file->ticks_per_second;
    double stop = stop_ticks / r->file->ticks_per_second;
    if (r->take->stop > r->take->start || !(stop > start) || stop - start > LONGEST_STATED_TAKE) return;
    r->take->start = start;
    r->take->stop = stop;
}

static void read_listed_span(const take_reader *r, const fbx_record *take) {
    static const char *const names[] = {"LocalTime", "ReferenceTime"};
    for (size_t i = 0; i < SN_COUNT_OF(names); i++) {
        fbx_cursor cursor = sn_fbx_values(r->document, sn_fbx_child(take, names[i]));
        double start = sn_fbx_next(&cursor).number;
        set_span(r, start, sn_fbx_next(&cursor).number);
    }
}

static bool begin_take(take_reader *r, const fbx_record *record, fbx_text name) {
    r->take = sn_fbx_alloc(r->document, 1, sizeof *r->take);
    if (!r->take) return false;
    *r->take = (fbx_take){.record = record, .name = name};
    r->has_curves = false;
    return true;
}

/* Exporters add takes that hold nothing, as the "Take 001" before every Mixamo clip. */
static void end_take(take_reader *r) {
    if (!r->has_curves) return;
    *r->end = r->take;
    r->end = &r->take->next;
}

static fbx_target target_of_channel(fbx_channel *channel) {
    return (fbx_target){&channel->percent, .channel = channel};
}

/* With no property if there is none of that name. */
static fbx_target find_target(take_reader *r, const fbx_object *object, fbx_text name) {
    if (!object || !object->made) return (fbx_target){0};
    if (object->kind == FBX_SHAPE_CHANNEL && fbx_is(name, "DeformPercent")) return target_of_channel(object->made);
    if (object->kind == FBX_LAYER && fbx_is(name, "Weight"))
        return (fbx_target){.property = &((fbx_layer *)object->made)->weight};
    fbx_property *part = object->kind == FBX_MODEL ? sn_fbx_animate_node(object->made, name) : NULL;
    if (part) return (fbx_target){part, .node = object->made};
    for (fbx_channel *channel = object->channels; channel; channel = channel->next, r->document->steps_left--)
        if (fbx_same(channel->name, name)) return target_of_channel(channel);
    return (fbx_target){0};
}

static fbx_binding *add_binding(take_reader *r, fbx_target target, const fbx_layer *layer) {
    if (!sn_fbx_spend(r->document, r->take->record, 64)) return NULL;
    fbx_binding *binding = sn_fbx_alloc(r->document, 1, sizeof *binding);
    if (!binding) return NULL;
    *binding = (fbx_binding){target, layer, .next_in_take = r->take->bindings};
    memcpy(binding->defaults, target.property->rest, sizeof binding->defaults);
    return r->take->bindings = binding;
}

/* "Y" and "d|Y" are a vector's second number. A lone number has some other name. */
static int component_of(fbx_text name) {
    return fbx_is(name, "d|Y") || fbx_is(name, "Y") ? 1 : fbx_is(name, "d|Z") || fbx_is(name, "Z") ? 2 : 0;
}

static bool bind_curve_node(take_reader *r, const fbx_object *curve_node, const fbx_layer *layer) {
    static const fbx_field defaults[] = {
        FBX_FIELD("d|X", fbx_binding, defaults[0], 1),      FBX_FIELD("d|Y", fbx_binding, defaults[1], 1),
        FBX_FIELD("d|Z", fbx_binding, defaults[2], 1),      FBX_FIELD("d|DeformPercent", fbx_binding, defaults[0], 1),
        FBX_FIELD("d|Weight", fbx_binding, defaults[0], 1),
    };
    if (sn_fbx_member(r->document, curve_node, FBX_CURVE)) r->has_curves = true;
    for (const fbx_link *use = curve_node->owners; use; use = use->next_owner) {
        if (!sn_fbx_spend(r->document, curve_node->record, 1)) return false;
        fbx_target target = find_target(r, use->owner, use->property);
        if (!target.property) continue;
        fbx_binding *binding = add_binding(r, target, layer);
        if (!binding) return false;
        sn_fbx_properties(r->document, curve_node->record, defaults, SN_COUNT_OF(defaults), binding);
        FBX_EACH_MEMBER (r->document, link, curve_node, FBX_CURVE)
            binding->records[component_of(link->property)] = link->member->record;
    }
    return true;
}

typedef struct layer_values {
    double weight, mute, blend, rotation_by_channel, scale_adds;
} layer_values;

static const fbx_field LAYER_FIELDS[] = {
    FBX_FIELD("Weight", layer_values, weight, 1),
    FBX_FIELD("Mute", layer_values, mute, 1),
    FBX_FIELD("BlendMode", layer_values, blend, 1),
    FBX_FIELD("RotationAccumulationMode", layer_values, rotation_by_channel, 1),
    FBX_FIELD("ScaleAccumulationMode", layer_values, scale_adds, 1),
};

static bool read_layer(take_reader *r, fbx_object *object, bool is_base, layer_values values) {
    sn_fbx_properties(r->document, object->record, LAYER_FIELDS, SN_COUNT_OF(LAYER_FIELDS), &values);
    if (values.mute != 0 && !is_base) return true;
    fbx_layer *layer = object->made = sn_fbx_alloc(r->document, 1, sizeof *layer);
    if (!layer) return false;
    bool blends = !is_base && (values.blend == FBX_BLEND_ADD || values.blend == FBX_BLEND_MIX);
    *layer = (fbx_layer){blends ? (fbx_blend)values.blend : FBX_BLEND_OVERRIDE, values.rotation_by_channel == 0,
                         values.scale_adds == 0, .weight.rest = {values.weight}};
    return true;
}

static bool read_stack(take_reader *r, const fbx_object *stack, const layer_values *defaults) {
    typedef struct spans {
        double local[2], reference[2];
    } spans;
    static const fbx_field fields[] = {
        FBX_FIELD("LocalStart", spans, local[0], 1),
        FBX_FIELD("LocalStop", spans, local[1], 1),
        FBX_FIELD("ReferenceStart", spans, reference[0], 1),
        FBX_FIELD("ReferenceStop", spans, reference[1], 1),
    };
    if (!begin_take(r, stack->record, stack->name)) return false;
    spans ticks = {0};
    sn_fbx_properties(r->document, stack->record, fields, SN_COUNT_OF(fields), &ticks);
    set_span(r, ticks.local[0], ticks.local[1]);
    set_span(r, ticks.reference[0], ticks.reference[1]);
    const fbx_record *listed = r->take->stop > r->take->start ? NULL : sn_fbx_child(&r->document->root, "Takes");
    FBX_EACH_CHILD (take, listed, "Take") {
        if (!sn_fbx_spend(r->document, take, 1)) return false;
        if (fbx_same(sn_fbx_first(r->document, take).text, stack->name)) read_listed_span(r, take);
    }

    /* All layers come first, since one may animate another's weight. */
    const fbx_object *base = sn_fbx_member(r->document, stack, FBX_LAYER);
    FBX_EACH_MEMBER (r->document, layer, stack, FBX_LAYER)
        if (!read_layer(r, layer->member, layer->member == base, *defaults)) return false;
    FBX_EACH_MEMBER (r->document, layer, stack, FBX_LAYER) {
        if (!layer->member->made) continue;
        FBX_EACH_MEMBER (r->document, link, layer->member, FBX_CURVE_NODE)
            if (!bind_curve_node(r, link->member, layer->member->made)) return false;
    }
    end_take(r);
    return true;
}

static void bind_number(take_reader *r, fbx_binding *binding, const fbx_record *channel, int component) {
    fbx_value number = sn_fbx_child_value(r->document, channel, "Default");
    if (number.kind == FBX_NUMBER && isfinite((float)number.number)) binding->defaults[component] = number.number;
    if (!sn_fbx_child(channel, "Key")) return;
    binding->records[component] = channel;
    r->has_curves = true;
}

static bool bind_channel(take_reader *r, const fbx_object *model, const fbx_record *channel, fbx_text name) {
    static const fbx_layer only_layer = {.blend = FBX_BLEND_OVERRIDE};
    fbx_target target = find_target(r, model, name);
    if (!target.property) return sn_fbx_spend(r->document, channel, 1);
    fbx_binding *binding = add_binding(r, target, &only_layer);
    if (!binding) return false;
    bind_number(r, binding, channel, 0);
    FBX_EACH_CHILD (part, channel, "Channel")
        bind_number(r, binding, part, component_of(sn_fbx_first(r->document, part).text));
    return true;
}

static bool bind_transform(take_reader *r, const fbx_object *model, const fbx_record *transform) {
    FBX_EACH_CHILD (channel, transform, "Channel") {
        fbx_text letter = sn_fbx_first(r->document, channel).text;
        const char *name = fbx_is(letter, "T")   ? "Lcl Translation"
                           : fbx_is(letter, "R") ? "Lcl Rotation"
                           : fbx_is(letter, "S") ? "Lcl Scaling"
                                                 : NULL;
        if (name && !bind_channel(r, model, channel, fbx_text_of(name))) return false;
    }
    return true;
}

/* Before version 7 a take holds its curves itself, in one layer. */
static bool read_listed_take(take_reader *r, const fbx_record *take) {
    if (!begin_take(r, take, sn_fbx_first(r->document, take).text)) return false;
    read_listed_span(r, take);
    FBX_EACH_CHILD (record, take, "Model") {
        const fbx_object *model = sn_fbx_object(&r->file->objects, sn_fbx_first(r->document, record));
        FBX_EACH_CHILD (channel, record, "Channel") {
            fbx_text name = sn_fbx_first(r->document, channel).text;
            if (!(fbx_is(name, "Transform") ? bind_transform(r, model, channel)
                                            : bind_channel(r, model, channel, name)))
                return false;
        }
    }
    end_take(r);
    return true;
}

bool sn_fbx_read_takes(fbx_file *file) {
    take_reader r = {file, &file->document, .end = &file->takes};
    layer_values defaults = {.weight = 100};
    sn_fbx_properties(r.document, sn_fbx_template(r.document, "AnimationLayer"), LAYER_FIELDS,
                      SN_COUNT_OF(LAYER_FIELDS), &defaults);
    for (uint32_t i = 0; i < file->objects.count; i++)
        if (file->objects.items[i].kind == FBX_STACK && !read_stack(&r, &file->objects.items[i], &defaults))
            return false;
    if (file->takes) return true;
    FBX_EACH_CHILD (take, sn_fbx_child(&r.document->root, "Takes"), "Take")
        if (!read_listed_take(&r, take)) return false;
    return true;
}
