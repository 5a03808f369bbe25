#include "context.h"

#include "sinew/gl.h"
#include "support/support.h"

#include <GLES3/gl3.h>
#include <stdlib.h>

static sn_gl_context *context;

int open_context(void **state) {
    (void)state;
    setenv("MESA_GLES_VERSION_OVERRIDE", "3.0", 1);
    sn_error error;
    context = sn_gl_context_create(&error);
    if (!context) {
        print_error("%s\n", error.message);
        return -1;
    }
    /* Without a surface, transform feedback needs a framebuffer though it draws nothing. */
    GLuint names[2];
    glGenRenderbuffers(1, &names[0]);
    glBindRenderbuffer(GL_RENDERBUFFER, names[0]);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 1, 1);
    glGenFramebuffers(1, &names[1]);
    glBindFramebuffer(GL_FRAMEBUFFER, names[1]);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, names[0]);
    return 0;
}

int close_context(void **state) {
    (void)state;
    sn_gl_context_destroy(context);
    return 0;
}
