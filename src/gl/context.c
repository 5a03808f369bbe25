#include "gl/device.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

struct sn_gl_context {
    EGLDisplay display;
    EGLContext context;
};

sn_gl_context *sn_gl_context_create(sn_error *error) {
    static const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    sn_gl_context *gl = sn_alloc(NULL, 1, sizeof *gl, error);
    if (!gl) return NULL;
    gl->display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    if (eglInitialize(gl->display, NULL, NULL) && eglBindAPI(EGL_OPENGL_ES_API))
        gl->context = eglCreateContext(gl->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    if (gl->context && eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->context)) return gl;
    sn_error_set(error, SN_ERROR_UNSUPPORTED,
                 "no OpenGL ES 3.0 driver works without a display (EGL error 0x%x); on Debian or Ubuntu, install "
                 "libegl-mesa0 and libgl1-mesa-dri",
                 (unsigned)eglGetError());
    sn_gl_context_destroy(gl);
    return NULL;
}

/* The display stays initialised: it is one for the whole process, and others may be using it. */
void sn_gl_context_destroy(sn_gl_context *context) {
    if (context && context->context) {
        if (eglGetCurrentContext() == context->context)
            eglMakeCurrent(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(context->display, context->context);
    }
    sn_free(context);
}
