/* Clang's offload bundles, which hold HIP code. */
#pragma once

#include "index/binary/device_code.h"

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"

/* Reads a .hip_fatbin section; `offset` is where it starts in its file. */
void bundle_read(Bytes section, uint64_t offset, DeviceCode *code);
/* Adds the target in the name of a -fgpu-rdc object's section to the last container. */
void bundle_read_section_name(const char *name, uint64_t size, DeviceCode *code);
/* A plain bundle's header with only the host entry and those that serve `gpus`, zero-padded to its old size.
 */
bool bundle_slim_header(Bytes bundle, const GpuList *gpus, Buffer *out);
