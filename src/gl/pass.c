#include "gl/pass.h"

const char sn_glsl_lighting[] =
    "uniform highp sampler2DShadow u_shadowMap;\n"
    "uniform mat4 u_worldToShadow;\n"
    "uniform vec3 u_eye, u_light;\n"
    "uniform float u_shadowTexel;\n"
    "float sunlit(vec3 position) {\n"
    "    vec3 p = (u_worldToShadow * vec4(position, 1.0)).xyz * 0.5 + 0.5;\n"
    "    if (u_shadowTexel == 0.0 || max(abs(p.x - 0.5), abs(p.y - 0.5)) > 0.497) return 1.0;\n"
    "    vec2 a = 0.5 / vec2(textureSize(u_shadowMap, 0));\n"
    "    float z = min(p.z - 0.002, 0.9999);\n"
    "    return 0.5 * (textureLod(u_shadowMap, vec3(p.xy + a, z), 0.0) +\n"
    "                  textureLod(u_shadowMap, vec3(p.xy - a, z), 0.0));\n"
    "}\n"
    "vec3 unit(vec3 v) { return v * inversesqrt(max(dot(v, v), 1e-36)); }\n"
    "vec3 faceNormal(vec3 position) { return unit(cross(unit(dFdx(position)), unit(dFdy(position)))); }\n"
    "vec3 shade(vec3 color, vec3 position, vec3 normal) {\n"
    "    vec3 view = unit(u_eye - position);\n"
    "    float facing = max(dot(normal, view), 0.0);\n"
    "    float sun = max(dot(normal, u_light), 0.0) * sunlit(position + normal * (3.0 * u_shadowTexel));\n"
    "    vec3 sky = mix(vec3(0.22, 0.20, 0.19), vec3(0.36, 0.39, 0.46), normal.y * 0.5 + 0.5);\n"
    "    vec3 light = sky + vec3(0.30) * facing + vec3(0.72, 0.67, 0.58) * sun;\n"
    "    float gloss = 0.10 * sun * pow(max(dot(normal, unit(view + u_light)), 0.0), 36.0);\n"
    "    float edge = 1.0 - facing;\n"
    "    color *= 1.0 - 0.36 * min(min(color.r, color.g), min(color.b, 1.0));\n" /* or white would show no shading */
    "    color = color * light + gloss + 0.04 * edge * edge * edge;\n"
    "    float peak = max(color.r, max(color.g, color.b));\n"
    "    return peak > 0.6 ? color * (1.0 - 0.16 / (peak - 0.2)) / peak : color;\n"
    "}\n"
    "vec3 encode(vec3 color) {\n"
    "    color = clamp(color, 0.0, 1.0);\n"
    "    return mix(12.92 * color, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, greaterThan(color, vec3(0.0031308)));\n"
    "}\n";

void sn_gl_pass_use(const sn_gl_pass *pass, GLuint program) {
    glUseProgram(program);
    gl_set_mat4(program, "u_PMatrix", &pass->projection);
    gl_set_mat4(program, "u_VMatrix", &pass->view);
    if (pass->kind == SN_GL_SHADOW_PASS) return;
    gl_set_vec3(program, "u_eye", pass->eye);
    gl_set_vec3(program, "u_light", pass->light);
    gl_set_mat4(program, "u_worldToShadow", &pass->world_to_shadow);
    gl_set_float(program, "u_shadowTexel", pass->shadow_texel);
    gl_set_texture(program, "u_shadowMap", SN_GL_SHADOW_UNIT, pass->shadow_map);
}
