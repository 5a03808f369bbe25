#include "desktop.h"

#include <dlfcn.h>
#include <string.h>

struct desktop_functions desktop;

static bool find(void *library, const char *name, void *member) {
    void *address = dlsym(library, name);
    memcpy(member, &address, sizeof address);
    return address;
}

#define FIND(name) &&find(library, #name, &desktop.name)

const char *desktop_load(void) {
    void *library = dlopen("libSDL2-2.0.so.0", RTLD_LAZY);
    if (!(library SDL_FUNCTIONS(FIND))) return dlerror();
    library = dlopen("libfontconfig.so.1", RTLD_LAZY);
    return library FONT_FUNCTIONS(FIND) ? NULL : dlerror();
}
