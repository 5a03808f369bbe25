/* One affine matrix in two vector registers. Only *.wide.c files include this. */
#ifndef SN_RIG_MATRIX_LANES_H
#define SN_RIG_MATRIX_LANES_H

#include "base/wide.h"
#include "sinew/math.h"

typedef struct wide_matrix {
    wide xy, zw; /* two columns each */
} wide_matrix;

SN_INLINE wide_matrix wide_matrix_load(const sn_mat4 *from) {
    return (wide_matrix){wide_load(from->m), wide_load(from->m + 8)};
}

SN_INLINE void wide_matrix_store(sn_mat4 *to, wide_matrix a) {
    wide_store(to->m, a.xy);
    wide_store(to->m + 8, a.zw);
}

/* The last row of `b` is not read. */
SN_INLINE wide_matrix wide_matrix_mul(const sn_mat4 *a, wide_matrix b) {
    wide x = wide_load_twice(a->m);
    wide y = wide_load_twice(a->m + 4);
    wide z = wide_load_twice(a->m + 8);
    wide origin = wide_keep_high(wide_load(a->m + 8));
    return (wide_matrix){
        wide_madd(z, wide_spread(b.xy, 2), wide_madd(y, wide_spread(b.xy, 1), wide_mul(x, wide_spread(b.xy, 0)))),
        wide_madd(z, wide_spread(b.zw, 2),
                  wide_madd(y, wide_spread(b.zw, 1), wide_madd(x, wide_spread(b.zw, 0), origin)))};
}

#endif
