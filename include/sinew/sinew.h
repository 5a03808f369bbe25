/* The whole runtime (libsinew). Importing and packing are in tools.h. */
#ifndef SINEW_H
#define SINEW_H

#include "animator.h"
#include "attach.h"
#include "base.h"
#include "batch.h"
#include "bind.h"
#include "character.h"
#include "clip.h"
#include "crowd.h"
#include "curve.h"
#include "deform.h"
#include "expression.h"
#include "graph.h"
#include "humanoid.h"
#include "ik.h"
#include "math.h"
#include "model.h"
#include "pack.h"
#include "player.h"
#include "pose.h"
#include "procedural.h"
#include "retarget.h"
#include "shader.h"
#include "skeleton.h"
#include "spring.h"
#include "stream.h"
#include "timeline.h"
#include "vertex_layout.h"

#endif
