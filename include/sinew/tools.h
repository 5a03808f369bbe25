/* The runtime, and all of libsinew-tools: importing, editing, compressing and packing. */
#ifndef SINEW_TOOLS_H
#define SINEW_TOOLS_H

#include "assemble.h"
#include "bend.h"
#include "build.h"
#include "compress.h"
#include "export.h"
#include "import.h"
#include "scene.h"
#include "scene_retarget.h"
#include "sinew.h"

#endif
