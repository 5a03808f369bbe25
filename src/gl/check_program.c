#include "gl/device.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct inspection {
    GLuint program;
    char faults[900];
} inspection;

/* A type of 0 means that the program does not use it. */
typedef struct variable {
    GLenum type;
    uint32_t length;
} variable;

SN_PRINTF(2, 3) static void add_fault(inspection *check, const char *format, ...) {
    char fault[200];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);
    size_t used = strlen(check->faults);
    (void)snprintf(check->faults + used, sizeof check->faults - used, "%s%s", used ? "; " : "", fault);
}

/* Arrays are listed as "name[0]", and members of a named block as "Block.name". */
static variable find_variable(const inspection *check, const char *wanted) {
    bool uniform = wanted[0] == 'u';
    GLint count = 0;
    glGetProgramiv(check->program, uniform ? GL_ACTIVE_UNIFORMS : GL_ACTIVE_ATTRIBUTES, &count);
    for (GLint i = 0; i < count; i++) {
        char name[256] = "";
        GLint length = 0;
        GLenum type = 0;
        (uniform ? glGetActiveUniform : glGetActiveAttrib)(check->program, i, sizeof name, NULL, &length, &type, name);
        char *member = strrchr(name, '.');
        member = member ? member + 1 : name;
        member[strcspn(member, "[")] = 0;
        if (strcmp(member, wanted) == 0) return (variable){type, (uint32_t)length};
    }
    return (variable){0};
}

static bool uses(const inspection *check, const char *name) { return find_variable(check, name).type != 0; }

static void need_uniform(inspection *check, const char *name, GLenum type, const char *type_name, uint32_t length) {
    variable found = find_variable(check, name);
    if (!found.type)
        add_fault(check, "uniform %s %s[%u] is missing or unused", type_name, name, length);
    else if (found.type != type)
        add_fault(check, "%s is not of type %s", name, type_name);
    else if (found.length != length)
        add_fault(check, "%s has length %u, and needs %u", name, found.length, length);
}

static void need(inspection *check, const char *name) {
    if (!uses(check, name)) add_fault(check, "%s is missing or unused", name);
}

static void check_palette(inspection *check, const sn_shader *shader) {
    if (uses(check, "u_jointTexture")) return;
    if (shader->dual)
        need_uniform(check, "u_jointDual", GL_FLOAT_VEC4, "vec4", shader->joint_vectors * shader->joint_count);
    else if (uses(check, "u_jointRows"))
        need_uniform(check, "u_jointRows", GL_FLOAT_MAT3x4, "mat3x4", shader->joint_count);
    else if (shader->rigid)
        need(check, "u_MMatrix");
    else
        need_uniform(check, "u_jointMat", GL_FLOAT_MAT4, "mat4", shader->joint_count);
}

static void check_influences(inspection *check, const sn_shader *shader) {
    if (uses(check, "u_influenceTexture")) return;
    for (uint32_t set = 0; 4 * set < shader->influence_count; set++) {
        for (int attribute = SN_ATTRIBUTE_JOINTS; attribute <= SN_ATTRIBUTE_WEIGHTS; attribute++) {
            sn_attribute_name name = sn_shader_attribute_name(attribute, set);
            GLenum type = find_variable(check, name.text).type;
            if (!type)
                add_fault(check, "%s is missing or unused (the mesh has %u influences)", name.text,
                          shader->influence_count);
            else if (type != GL_FLOAT_VEC4)
                add_fault(check, "%s is not of type vec4", name.text);
        }
    }
}

static void check_morphs(inspection *check, const sn_shader *shader) {
    if (!shader->morph_count) return;
    if (uses(check, "u_morphTexture")) {
        need(check, "u_morphWeightTexture");
        return;
    }
    need_uniform(check, "u_morphWeights", GL_FLOAT, "float", shader->morph_count);
    bool normals = shader->morph_normals && uses(check, "a_Normal");
    bool tangents = shader->morph_tangents && uses(check, "a_Tangent");
    for (uint32_t morph = 0; morph < shader->morph_count && morph < SN_MAX_SHADER_ATTRIBUTES; morph++) {
        for (int attribute = SN_ATTRIBUTE_MORPH_POSITION; attribute <= SN_ATTRIBUTE_MORPH_TANGENT; attribute++) {
            if (attribute == SN_ATTRIBUTE_MORPH_NORMAL && !normals) continue;
            if (attribute == SN_ATTRIBUTE_MORPH_TANGENT && !tangents) continue;
            sn_attribute_name name = sn_shader_attribute_name(attribute, morph);
            need(check, name.text);
        }
    }
}

bool sn_gl_check_program(uint32_t program, const sn_geometry *geometry, const sn_skin *skin, sn_error *error) {
    GLint linked = 0;
    if (glIsProgram(program)) glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) return SN_FAIL(error, SN_ERROR_INVALID, "%u is not a linked program", program);
    sn_shader shader;
    if (!sn_shader_plan(&(sn_shader_desc){.geometry = geometry, .skin = skin}, &shader, error)) return false;

    inspection check = {.program = program};
    need(&check, "a_Position");
    check_palette(&check, &shader);
    check_influences(&check, &shader);
    check_morphs(&check, &shader);
    return !check.faults[0] || SN_FAIL(error, SN_ERROR_INVALID, "the program does not fit the mesh: %s", check.faults);
}
