#include "gl/pass.h"

#include <limits.h>
#include <stb_image.h>
#include <stb_image_resize.h>

enum { MAX_IMAGE_PIXELS = 8192 * 8192 };

static GLuint upload_image(const uint8_t *pixels, int width, int height, sn_error *error) {
    int most = (int)gl_limit(GL_MAX_TEXTURE_SIZE);
    if (width > most || height > most) {
        int new_width = width < most ? width : most;
        int new_height = height < most ? height : most;
        uint8_t *smaller = sn_alloc(NULL, (size_t)new_width * new_height, 4, error);
        if (!smaller) return 0;
        stbir_resize_uint8_srgb(pixels, width, height, 0, smaller, new_width, new_height, 0, 4, 3, 0);
        GLuint texture = upload_image(smaller, new_width, new_height, error);
        sn_free(smaller);
        return texture;
    }
    GLuint texture = sn_gl_texture_create(GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    return texture;
}

GLuint sn_gl_image_create(const sn_texture *image, sn_error *error) {
    int width = 0;
    int height = 0;
    int size = image->size < INT_MAX ? (int)image->size : INT_MAX;
    if (stbi_info_from_memory(image->data, size, &width, &height, NULL) && (int64_t)width * height > MAX_IMAGE_PIXELS) {
        sn_error_set(error, SN_ERROR_LIMIT, "%d x %d pixels are more than 8192 x 8192", width, height);
        return 0;
    }
    uint8_t *pixels = stbi_load_from_memory(image->data, size, &width, &height, NULL, 4);
    if (!pixels) {
        sn_error_set(error, SN_ERROR_INVALID, "it is not a whole PNG or JPEG file (%s)", stbi_failure_reason());
        return 0;
    }
    GLuint texture = upload_image(pixels, width, height, error);
    stbi_image_free(pixels);
    return texture;
}
