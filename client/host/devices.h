/* The GPUs in this machine and NVIDIA's driver. Visibility variables hide nothing here. */
#pragma once

#include "index/key/gpu.h"

typedef struct {
    GpuList gpus;
    Version driver;
    bool known; /* a driver answered, so an empty list means that there is no GPU */
} Devices;

Devices devices_detect(void);
