#include "deform/shader_data.h"

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct glsl_writer {
    const sn_shader *shader;
    char *text;
    size_t size, length;
} glsl_writer;

SN_PRINTF(2, 3) static void glsl_put(glsl_writer *out, const char *format, ...) {
    size_t room = out->length < out->size ? out->size - out->length : 0;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(room ? out->text + out->length : NULL, room, format, arguments);
    va_end(arguments);
    if (length > 0) out->length += (size_t)length;
}

static bool glsl_has(const sn_shader *shader, sn_attribute attribute) {
    for (uint32_t i = 0; i < shader->attribute_count; i++)
        if (shader->attributes[i].attribute == attribute) return true;
    return false;
}

/* a_Normal comes out as v_Normal, and so on. */
static void glsl_attributes(glsl_writer *out) {
    const sn_shader *shader = out->shader;
    for (uint32_t i = 0; i < shader->attribute_count; i++) {
        const sn_vertex_element *element = &shader->attributes[i];
        sn_attribute_name name = sn_shader_attribute_name(element->attribute, element->set);
        glsl_put(out, "layout(location = %u) in vec%u %s;\n", i, element->components, name.text);
    }
    glsl_put(out, "\n// Positions and directions are in world space.\n");
    for (uint32_t i = 0; i < shader->attribute_count; i++) {
        const sn_vertex_element *element = &shader->attributes[i];
        sn_attribute_name name = sn_shader_attribute_name(element->attribute, element->set);
        if (element->attribute <= SN_ATTRIBUTE_UV)
            glsl_put(out, "out vec%u v%s;\n", element->components, name.text + 1);
    }
}

static void glsl_uniforms(glsl_writer *out) {
    const sn_shader *shader = out->shader;
    const char *palette = sn_shader_palette_name(shader);
    glsl_put(out, "\nuniform mat4 u_PMatrix;\nuniform mat4 u_VMatrix;\n");
    if (shader->palette == SN_PALETTE_TEXTURE)
        glsl_put(out, "uniform highp sampler2D %s; // sn_shader_palette: %u joints of %u texels%s\n", palette,
                 shader->joint_count, shader->joint_vectors, shader->instanced ? " for each instance" : "");
    else if (shader->palette == SN_PALETTE_DUAL)
        glsl_put(out, "uniform vec4 %s[%u]; // sn_skin_dual_palette\n", palette, 5 * shader->joint_count);
    else if (shader->palette == SN_PALETTE_3X4)
        glsl_put(out, "uniform mat3x4 %s[%u]; // sn_skin_palette_3x4\n", palette, shader->joint_count);
    else if (shader->rigid)
        glsl_put(out, "uniform mat4 %s;\n", palette);
    else
        glsl_put(out, "uniform mat4 %s[%u]; // world(joint) * inverse bind\n", palette, shader->joint_count);

    if (shader->influences == SN_SOURCE_TEXTURE)
        glsl_put(out, "uniform highp sampler2D u_influenceTexture; // sn_shader_influence_texels\n");
    if (shader->morphs == SN_SOURCE_TEXTURE)
        glsl_put(out, "uniform highp sampler2D u_morphTexture; // sn_shader_morph_texels\n"
                      "uniform highp sampler2D u_morphWeightTexture; // sn_shader_morph_weight_texels\n");
    else if (shader->morph_count)
        glsl_put(out, "uniform float u_morphWeights[%u];\n", shader->morph_count);
}

static void glsl_dual_functions(glsl_writer *out) {
    glsl_put(out, "\nvec4 side = vec4(0.0), real = vec4(0.0), dual = vec4(0.0);\n"
                  "mat3x4 stretch = mat3x4(0.0);\n\n"
                  "void addJoint(float joint, float weight) {\n"
                  "    int at = 5 * int(joint);\n"
                  "    vec4 turn = jointVector(at);\n"
                  "    if (side == vec4(0.0)) side = turn;\n"
                  "    float share = dot(turn, side) < 0.0 ? -weight : weight;\n"
                  "    real += share * turn;\n"
                  "    dual += share * jointVector(at + 1);\n"
                  "    stretch += weight * mat3x4(jointVector(at + 2), jointVector(at + 3), jointVector(at + 4));\n"
                  "}\n\n"
                  "vec3 rotate(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }\n\n"
                  "mat4 blendedJoints() {\n"
                  "    float scale = inversesqrt(dot(real, real));\n"
                  "    vec4 q = real * scale, d = dual * scale;\n"
                  "    mat4 m = transpose(mat4(stretch));\n"
                  "    for (int i = 0; i < 4; i++) m[i].xyz = rotate(q, m[i].xyz);\n"
                  "    m[3].xyz += 2.0 * (q.w * d.xyz - d.w * q.xyz + cross(q.xyz, d.xyz));\n"
                  "    return m;\n"
                  "}\n");
}

static void glsl_functions(glsl_writer *out) {
    const sn_shader *shader = out->shader;
    bool joint_texture = shader->palette == SN_PALETTE_TEXTURE;
    if (joint_texture || shader->influences == SN_SOURCE_TEXTURE || shader->morphs == SN_SOURCE_TEXTURE)
        glsl_put(
            out,
            "\nvec4 fetch(highp sampler2D data, int at) { return texelFetch(data, ivec2(at & %d, at >> 11), 0); }\n",
            SN_DATA_TEXTURE_WIDTH - 1);
    _Static_assert(SN_DATA_TEXTURE_WIDTH == 1 << 11, "fetch shifts by 11");
    if (shader->instanced)
        glsl_put(out, "vec4 jointVector(int at) { return fetch(u_jointTexture, gl_InstanceID * %u + at); }\n",
                 shader->joint_count * shader->joint_vectors);
    else if (joint_texture)
        glsl_put(out, "vec4 jointVector(int at) { return fetch(u_jointTexture, at); }\n");
    else if (shader->dual)
        glsl_put(out, "\nvec4 jointVector(int at) { return u_jointDual[at]; }\n");

    if (shader->dual)
        glsl_dual_functions(out);
    else if (joint_texture)
        glsl_put(out, "\nmat3x4 jointRows(float joint) {\n"
                      "    int at = 3 * int(joint);\n"
                      "    return mat3x4(jointVector(at), jointVector(at + 1), jointVector(at + 2));\n"
                      "}\n");
    if (glsl_has(shader, SN_ATTRIBUTE_NORMAL) || glsl_has(shader, SN_ATTRIBUTE_TANGENT))
        glsl_put(out, "\n// A joint scaled to nothing must not give NaN.\n"
                      "vec3 unit(vec3 v) { return v * inversesqrt(max(dot(v, v), 1e-36)); }\n");
}

static void glsl_texture_morphs(glsl_writer *out) {
    const sn_shader *shader = out->shader;
    uint32_t row = shader_morph_table_texels(shader);
    if (shader->instanced)
        glsl_put(out, "    int list = gl_InstanceID * %u;\n", shader->morph_count + 1);
    else
        glsl_put(out, "    const int list = 0;\n");
    glsl_put(out,
             "    int run = gl_VertexID / %d;\n"
             "    for (int i = int(fetch(u_morphWeightTexture, list).x); i > 0; i--) {\n"
             "        vec4 morph = fetch(u_morphWeightTexture, list + i);\n"
             "        int block = int(fetch(u_morphTexture, int(morph.x) * %u + run / 4)[run %% 4]);\n"
             "        int at = %u + (block * %d + gl_VertexID %% %d) * %u;\n"
             "        position += morph.y * fetch(u_morphTexture, at).xyz;\n",
             SN_MORPH_RUN, row, row * shader->morph_count, SN_MORPH_RUN, SN_MORPH_RUN, shader_morph_kinds(shader));
    if (shader->morph_normals) glsl_put(out, "        normal += morph.y * fetch(u_morphTexture, at + 1).xyz;\n");
    if (shader->morph_tangents)
        glsl_put(out, "        tangent += morph.y * fetch(u_morphTexture, at + %d).xyz;\n", 1 + shader->morph_normals);
    glsl_put(out, "    }\n");
}

static void glsl_morphs(glsl_writer *out) {
    static const char *const variables[] = {"position", "normal", "tangent"};
    const sn_shader *shader = out->shader;
    if (shader->morphs == SN_SOURCE_TEXTURE) glsl_texture_morphs(out);
    for (uint32_t i = 0; i < shader->attribute_count; i++) {
        const sn_vertex_element *element = &shader->attributes[i];
        if (element->attribute < SN_ATTRIBUTE_MORPH_POSITION) continue;
        sn_attribute_name name = sn_shader_attribute_name(element->attribute, element->set);
        glsl_put(out, "    %s += u_morphWeights[%u] * %s;\n",
                 variables[element->attribute - SN_ATTRIBUTE_MORPH_POSITION], element->set, name.text);
    }
}

static void glsl_influence(glsl_writer *out, int indent, const char *joint, const char *weight) {
    const sn_shader *shader = out->shader;
    glsl_put(out, "%*s", indent, "");
    if (shader->dual)
        glsl_put(out, "addJoint(%s, %s);\n", joint, weight);
    else if (shader->palette == SN_PALETTE_TEXTURE)
        glsl_put(out, "rows += %s * jointRows(%s);\n", weight, joint);
    else if (shader->palette == SN_PALETTE_3X4)
        glsl_put(out, "rows += %s * u_jointRows[int(%s)];\n", weight, joint);
    else
        glsl_put(out, "skin += %s * u_jointMat[int(%s)];\n", weight, joint);
}

static void glsl_influences(glsl_writer *out) {
    const sn_shader *shader = out->shader;
    if (shader->rigid) {
        glsl_influence(out, 4, "0.0", "1.0");
    } else if (shader->influences == SN_SOURCE_TEXTURE) {
        uint32_t each = shader_influence_texels(shader);
        glsl_put(out,
                 "    for (int i = 0; i < %u; i++) {\n"
                 "        vec4 pairs = fetch(u_influenceTexture, gl_VertexID * %u + i);\n"
                 "        if (pairs.y == 0.0) break;\n",
                 each, each);
        glsl_influence(out, 8, "pairs.x", "pairs.y");
        glsl_influence(out, 8, "pairs.z", "pairs.w");
        glsl_put(out, "    }\n");
    } else {
        /* Whole sets, since a host may have a vertex's influences in any order within one. */
        for (uint32_t i = 0; i < (shader->influence_count + 3) / 4 * 4; i++) {
            char joint[32];
            char weight[32];
            (void)snprintf(joint, sizeof joint, "a_Joints%u.%c", i / 4, "xyzw"[i % 4]);
            (void)snprintf(weight, sizeof weight, "a_Weights%u.%c", i / 4, "xyzw"[i % 4]);
            glsl_influence(out, 4, joint, weight);
        }
    }
}

static void glsl_skin(glsl_writer *out) {
    const sn_shader *shader = out->shader;
    bool whole = shader->palette == SN_PALETTE_4X4;
    if (whole && shader->rigid) {
        glsl_put(out, "    mat4 skin = u_MMatrix;\n");
        return;
    }
    if (!shader->dual) glsl_put(out, "    %s;\n", whole ? "mat4 skin = mat4(0.0)" : "mat3x4 rows = mat3x4(0.0)");
    glsl_influences(out);
    if (!whole) glsl_put(out, "    mat4 skin = %s;\n", shader->dual ? "blendedJoints()" : "transpose(mat4(rows))");
}

static void glsl_main(glsl_writer *out) {
    const sn_shader *shader = out->shader;
    bool normals = glsl_has(shader, SN_ATTRIBUTE_NORMAL);
    bool tangents = glsl_has(shader, SN_ATTRIBUTE_TANGENT);
    glsl_put(out, "\nvoid main() {\n    vec3 position = a_Position;\n");
    if (normals) glsl_put(out, "    vec3 normal = a_Normal;\n");
    if (tangents) glsl_put(out, "    vec3 tangent = a_Tangent.xyz;\n");
    glsl_morphs(out);
    glsl_put(out, "\n");
    glsl_skin(out);
    glsl_put(out, "\n    v_Position = (skin * vec4(position, 1.0)).xyz;\n"
                  "    gl_Position = u_PMatrix * (u_VMatrix * vec4(v_Position, 1.0));\n");
    if (normals || tangents)
        glsl_put(out, "\n    mat3 m = mat3(skin);\n    float mirror = determinant(m) < 0.0 ? -1.0 : 1.0;\n");
    if (normals)
        glsl_put(out, "    // The cofactors are the inverse transpose but for a factor, and need no division.\n"
                      "    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));\n"
                      "    v_Normal = unit(mirror * (cofactors * normal));\n");
    if (tangents) glsl_put(out, "    v_Tangent = vec4(unit(m * tangent), mirror * a_Tangent.w);\n");
    for (uint32_t i = 0; i < shader->attribute_count; i++) {
        const sn_vertex_element *element = &shader->attributes[i];
        if (element->attribute != SN_ATTRIBUTE_COLOR && element->attribute != SN_ATTRIBUTE_UV) continue;
        sn_attribute_name name = sn_shader_attribute_name(element->attribute, element->set);
        glsl_put(out, "    v%s = %s;\n", name.text + 1, name.text);
    }
    glsl_put(out, "}\n");
}

size_t sn_shader_text(const sn_shader *shader, char *text, size_t size) {
    glsl_writer out = {shader, text, size, 0};
    glsl_put(&out, "#version 300 es\nprecision highp float;\nprecision highp int;\n\n");
    glsl_attributes(&out);
    glsl_uniforms(&out);
    glsl_functions(&out);
    glsl_main(&out);
    return out.length;
}
