/* Tests include this for the real cmocka. WASI lacks it, and this cmocka.h does not need it. */
#ifndef __wasi__
#include_next <setjmp.h>
#endif
