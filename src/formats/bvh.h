#ifndef SN_FORMATS_BVH_H
#define SN_FORMATS_BVH_H

#include "formats/reader.h"

sn_reader_fn sn_read_bvh;

#endif
