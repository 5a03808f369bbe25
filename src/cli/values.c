/* The values of options: words, numbers, lengths and meshes. */
#include "cli.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool cli_choice(const cli_args *args, const char *option, const char *const *words, int *index) {
    const char *text = cli_value(args, option);
    char list[200] = "";
    for (int i = 0; text && words[i]; i++) {
        if (strcmp(text, words[i]) == 0) {
            *index = i;
            return true;
        }
        size_t used = strlen(list);
        (void)snprintf(list + used, sizeof list - used, "%s%s", !i ? "" : words[i + 1] ? ", " : " or ", words[i]);
    }
    if (text) cli_usage(args, "%s takes %s, not '%s'", option, list, text);
    return !text;
}

bool cli_integer(const cli_args *args, const char *option, uint32_t least, uint32_t *value) {
    const char *text = cli_value(args, option);
    if (!text) return true;
    char *end = NULL;
    long long number = strtoll(text, &end, 10);
    *value = (uint32_t)number;
    if (end != text && !*end && number >= least && number <= UINT32_MAX) return true;
    cli_usage(args, "%s takes a whole number from %u, not '%s'", option, least, text);
    return false;
}

bool cli_number(const cli_args *args, const char *option, double least, double most, double *value) {
    const char *text = cli_value(args, option);
    if (!text) return true;
    char *end = NULL;
    *value = strtod(text, &end);
    if (end != text && !*end && *value >= least && *value <= most) return true;
    cli_usage(args, "%s takes a number from %g to %g, not '%s'", option, least, most, text);
    return false;
}

bool cli_positive(const cli_args *args, const char *option, double *value) {
    const char *text = cli_value(args, option);
    if (!text) return true;
    char *end;
    *value = strtod(text, &end);
    if (!*end && isfinite(*value) && *value > 0) return true;
    cli_usage(args, "%s takes a number above 0, not '%s'", option, text);
    return false;
}

bool cli_length(const cli_args *args, const char *option, double *metres) {
    static const struct {
        const char *name;
        double per_metre;
    } units[] = {{"um", 1e6}, {"mm", 1e3}, {"cm", 1e2}, {"m", 1}};
    const char *text = cli_value(args, option);
    if (!text) return true;
    char *end;
    double number = strtod(text, &end);
    end += strspn(end, " ");
    for (size_t i = 0; i < sizeof units / sizeof units[0]; i++) {
        if (strcmp(end, units[i].name) != 0 || !isfinite(number) || number <= 0) continue;
        *metres = number / units[i].per_metre;
        return true;
    }
    cli_usage(args, "%s takes a length above 0 with its unit, such as 0.1mm, 3cm or 1m, not '%s'", option, text);
    return false;
}

bool cli_names_mesh(const sn_model *model, uint32_t mesh, const char *name) {
    char by_index[16];
    (void)snprintf(by_index, sizeof by_index, "#%u", mesh);
    return strcmp(name, model->nodes[model->meshes[mesh].node].name) == 0 || strcmp(name, by_index) == 0;
}

int cli_require_mesh(const cli_args *args, const sn_model *model, const char *name) {
    for (uint32_t i = 0; i < model->mesh_count; i++)
        if (cli_names_mesh(model, i, name)) return CLI_DONE;
    const char **names = calloc(model->mesh_count + 1, sizeof *names);
    if (!names) return cli_out_of_memory();
    for (uint32_t i = 0; i < model->mesh_count; i++) names[i] = model->nodes[model->meshes[i].node].name;
    size_t distance = 0;
    const char *nearest = sn_nearest_name(name, names, model->mesh_count, &distance);
    free(names);
    if (!nearest) return cli_fail_because(args, "no mesh named '%s'", name);
    return cli_fail_because(args, "no mesh named '%s'; did you mean '%s'?", name, *nearest ? nearest : "#0");
}
