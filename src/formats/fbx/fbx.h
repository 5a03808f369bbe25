#ifndef SN_FORMATS_FBX_H
#define SN_FORMATS_FBX_H

#include "formats/reader.h"

sn_reader_fn sn_read_fbx;

#endif
