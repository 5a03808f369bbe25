#include "script.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_STEPS 1e7
#define SAME_TIME 1e-9

/* One --set or --travel. */
typedef struct cue {
    double time;
    size_t order;
    int32_t parameter; /* SN_NONE for travel */
    double value;
    char *text; /* the state, or a string's value */
} cue;

struct cli_script {
    cli_args args;
    sn_animator *animator;
    cue *cues; /* by time */
    size_t cue_count, next_cue;
    double step, time, duration;
    uint64_t steps_done;
    bool started, traces, has_springs, out_of_memory;
    json_t *events, *trace;
};

static void hear_event(void *user, const sn_event *event) {
    cli_script *script = user;
    script->out_of_memory |= json_array_append_new(script->events, cli_json_text(event->name)) != 0;
}

static void hear_trace(void *user, const sn_trace *trace) {
    cli_script *script = user;
    if (trace->kind == SN_TRACE_FAULT)
        fprintf(stderr, "sinew: warning: %s: at %g s, %s\n", script->args.file, trace->time, trace->text);
    if (!script->traces) return;
    json_t *entry = json_pack("{sf so}", "time", trace->time, "text", cli_json_text(trace->text));
    script->out_of_memory |= json_array_append_new(script->trace, entry) != 0;
}

static bool read_value(const sn_parameter *parameter, const char *text, cue *item) {
    if (!text) {
        item->value = 1;
        return parameter->type == SN_TYPE_TRIGGER;
    }
    size_t length = strlen(text);
    if (parameter->type == SN_TYPE_STRING) {
        bool quoted = length >= 2 && (text[0] == '"' || text[0] == '\'') && text[length - 1] == text[0];
        length -= quoted ? 2 : 0;
        memmove(item->text, text + quoted, length);
        item->text[length] = '\0';
        return true;
    }
    bool number = parameter->type == SN_TYPE_NUMBER;
    item->value = strcmp(text, "true") == 0;
    if (item->value != 0 || strcmp(text, "false") == 0) return !number;
    char *end;
    item->value = strtod(text, &end);
    return end != text && !*end && (number || item->value == 0 || item->value == 1);
}

static int read_cue(const cli_args *args, const sn_graph *graph, const cli_given *given, cue *item) {
    bool travels = strcmp(given->name, "--travel") == 0;
    char *end;
    item->time = strtod(given->value, &end);
    item->parameter = SN_NONE;
    if (end == given->value || *end != ':' || !(item->time >= 0) || !isfinite(item->time))
        return cli_usage(args, "%s takes %s, with a time from 0 on, not '%s'", given->name,
                         travels ? "TIME:STATE" : "TIME:PARAMETER=VALUE", given->value);
    item->text = strdup(end + 1);
    if (!item->text) return cli_out_of_memory();
    sn_error error;
    if (travels)
        return sn_graph_find_state(graph, item->text, &error) == SN_NONE ? cli_fail_in_file(args, &error) : CLI_DONE;

    char *value = strchr(item->text, '=');
    if (value) *value++ = '\0';
    item->parameter = sn_graph_find_parameter(graph, item->text, &error);
    if (item->parameter == SN_NONE) return cli_fail_in_file(args, &error);
    uint32_t count;
    const sn_parameter *parameter = &sn_graph_parameters(graph, &count)[item->parameter];
    if (read_value(parameter, value, item)) return CLI_DONE;
    return cli_usage(args, "--set %s: '%s' is a %s, and needs %s after '='", given->value, parameter->name,
                     sn_type_name(parameter->type),
                     parameter->type == SN_TYPE_NUMBER   ? "a number"
                     : parameter->type == SN_TYPE_STRING ? "some text"
                                                         : "true or false");
}

static int cue_order(const void *left, const void *right) {
    const cue *a = left;
    const cue *b = right;
    if (a->time != b->time) return a->time < b->time ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static int read_cues(const cli_args *args, const sn_graph *graph, cli_script *script) {
    for (size_t i = 0; i < args->given_count; i++) {
        const cli_given *given = &args->given[i];
        if (strcmp(given->name, "--to") == 0) script->duration = fmax(script->duration, strtod(given->value, NULL));
        if (strcmp(given->name, "--set") != 0 && strcmp(given->name, "--travel") != 0) continue;
        cue *item = &script->cues[script->cue_count++];
        item->order = i;
        int status = read_cue(args, graph, given, item);
        if (status != CLI_DONE) return status;
        script->duration = fmax(script->duration, item->time + 2);
    }
    qsort(script->cues, script->cue_count, sizeof *script->cues, cue_order);
    return CLI_DONE;
}

int cli_script_open(const cli_args *args, const sn_graph *graph, cli_script **opened) {
    cli_script *script = *opened = malloc(sizeof *script);
    if (!script) return cli_out_of_memory();
    *script = (cli_script){.args = {.command = args->command, .file = args->file}, .step = 1.0 / 60, .duration = 4};
    script->cues = calloc(args->given_count + 1, sizeof *script->cues);
    script->events = json_array();
    script->trace = json_array();
    script->animator = sn_animator_create(graph, NULL);
    if (!script->cues || !script->events || !script->trace || !script->animator) return cli_out_of_memory();
    script->traces = cli_has(args, "--trace");
    sn_animator_on_event(script->animator, hear_event, script);
    sn_animator_on_trace(script->animator, hear_trace, script);
    const sn_graph_desc *desc = sn_graph_description(graph);
    for (uint32_t i = 0; i < desc->node_count; i++) script->has_springs |= desc->nodes[i].type == SN_NODE_SPRING;
    return cli_positive(args, "--step", &script->step) ? read_cues(args, graph, script) : CLI_BAD_USAGE;
}

void cli_script_close(cli_script *script) {
    if (!script) return;
    for (size_t i = 0; i < script->cue_count; i++) free(script->cues[i].text);
    free(script->cues);
    json_decref(script->events);
    json_decref(script->trace);
    sn_animator_destroy(script->animator);
    free(script);
}

sn_animator *cli_script_animator(cli_script *script) { return script->animator; }

double cli_script_duration(const cli_script *script) { return script->duration; }

/* Acts on the cues that are due, and lets the graph answer them. */
static int follow_cues(cli_script *script) {
    sn_animator *animator = script->animator;
    uint32_t count;
    const sn_parameter *parameters = sn_graph_parameters(sn_animator_graph(animator), &count);
    size_t first = script->next_cue;
    for (; script->next_cue < script->cue_count; script->next_cue++) {
        const cue *item = &script->cues[script->next_cue];
        if (item->time > script->time) break;
        sn_error error;
        if (item->parameter != SN_NONE) {
            if (!sn_animator_set_at(animator, item->parameter, item->value))
                sn_animator_set_string(animator, parameters[item->parameter].name, item->text);
        } else if (!sn_animator_travel(animator, item->text, &error)) {
            return cli_fail_because(&script->args, "--travel at %g s: %s", item->time, error.message);
        }
    }
    if (script->next_cue > first || !script->started) sn_animator_update(animator, 0);
    script->started = true;
    return CLI_DONE;
}

static void take_step(cli_script *script, double goal) {
    if (script->next_cue < script->cue_count) goal = fmin(goal, script->cues[script->next_cue].time);
    double tick = (double)(script->steps_done + 1) * script->step;
    if (tick <= goal + SAME_TIME) script->steps_done++;
    double next = tick < goal - SAME_TIME ? tick : goal;
    sn_animator_update(script->animator, next - script->time);
    script->time = next;
}

int cli_script_seek(cli_script *script, double seconds, sn_character *character) {
    seconds = fmax(seconds, 0);
    if (seconds / script->step > MOST_STEPS)
        return cli_usage(&script->args, "%g s is more than %.0f steps away; give a larger --step", seconds, MOST_STEPS);
    if (seconds < script->time) {
        sn_animator_reset(script->animator);
        script->time = 0;
        script->steps_done = script->next_cue = 0;
        script->started = false;
    }
    json_array_clear(script->events);
    json_array_clear(script->trace);
    int status = follow_cues(script);
    while (status == CLI_DONE && script->time < seconds) {
        if (script->has_springs) sn_animator_sample(script->animator, sn_character_pose(character));
        take_step(script, seconds);
        status = follow_cues(script);
    }
    sn_character_show(character, script->animator);
    return script->out_of_memory ? cli_out_of_memory() : status;
}

static void print_json_member(const char *key, const json_t *value) {
    printf("\"%s\":", key);
    json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(12));
    putchar(',');
}

/* The paths of the states that the machines are in. */
static json_t *current_states(const cli_script *script) {
    uint32_t count;
    const sn_state *states = sn_graph_states(sn_animator_graph(script->animator), &count);
    json_t *list = json_array();
    for (int32_t i = 0; i < (int32_t)count; i++)
        if (sn_animator_in_state(script->animator, i)) json_array_append_new(list, cli_json_text(states[i].path));
    return list;
}

void cli_script_print_json(const cli_script *script) {
    const char *name = sn_animator_state(script->animator);
    json_t *state = name ? cli_json_text(name) : json_null();
    json_t *states = current_states(script);
    print_json_member("state", state);
    print_json_member("states", states);
    print_json_member("events", script->events);
    if (script->traces) print_json_member("trace", script->trace);
    json_decref(state);
    json_decref(states);
}

static void print_text_list(const char *title, const json_t *list) {
    size_t count = json_array_size(list);
    for (size_t i = 0; i < count; i++)
        printf("%s%s%s", i ? ", " : title, json_string_value(json_array_get(list, i)), i + 1 == count ? "\n" : "");
}

void cli_script_print_text(const cli_script *script) {
    for (size_t i = 0; i < json_array_size(script->trace); i++) {
        const json_t *entry = json_array_get(script->trace, i);
        printf("%8.3f s  %s\n", json_number_value(json_object_get(entry, "time")),
               json_string_value(json_object_get(entry, "text")));
    }
    json_t *states = current_states(script);
    print_text_list("Events: ", script->events);
    print_text_list("State: ", states);
    json_decref(states);
}
