/* The example library: y = a * x + y on the GPU. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* "cuda" or "hip". Works without a GPU. */
const char *saxpy_backend(void);
/* The bits of the type that the kernel computes in. Works without a GPU. */
int saxpy_precision(void);
/* Takes host memory. Returns 0, or the GPU runtime's error code. */
int saxpy(size_t count, float a, const float *x, float *y);

#ifdef __cplusplus
}
#endif
