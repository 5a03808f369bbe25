#ifndef SN_FORMATS_BASE64_H
#define SN_FORMATS_BASE64_H

#include "sinew/base.h"

/* Fills `bytes`, which has room for three quarters of `length`, and sets its size. Gives how many characters it
 * understood. */
size_t sn_decode_base64(const uint8_t *text, size_t length, sn_bytes *bytes);

#endif
