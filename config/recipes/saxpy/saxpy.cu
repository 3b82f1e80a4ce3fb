#include "saxpy.h"

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#define BACKEND "hip"
#else
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#define BACKEND "cuda"
#endif

#ifndef SAXPY_REAL
#define SAXPY_REAL float
#endif

__global__ void saxpy_kernel(size_t count, float a, const float *x, float *y) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        y[i] = (float)((SAXPY_REAL)a * x[i] + y[i]);
}

const char *saxpy_backend(void) {
    return BACKEND;
}

int saxpy_precision(void) {
    return (int)sizeof(SAXPY_REAL) * 8;
}

int saxpy(size_t count, float a, const float *x, float *y) {
    size_t bytes = count * sizeof(float);
    float *device = NULL;
    int status = GPU(Malloc)((void **)&device, 2 * bytes);
    if (status)
        return status;
    status = GPU(Memcpy)(device, x, bytes, GPU(MemcpyHostToDevice));
    if (!status)
        status = GPU(Memcpy)(device + count, y, bytes, GPU(MemcpyHostToDevice));
    if (!status) {
        saxpy_kernel<<<(unsigned)((count + 255) / 256), 256>>>(count, a, device, device + count);
        status = GPU(GetLastError)();
    }
    if (!status)
        status = GPU(Memcpy)(y, device + count, bytes, GPU(MemcpyDeviceToHost));
    (void)GPU(Free)(device);
    return status;
}
