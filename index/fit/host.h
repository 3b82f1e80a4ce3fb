/* The machine that an artifact must run on. A field that is unknown is not tested. */
#pragma once

#include "index/key/gpu.h"

typedef struct {
    char os[OS_SIZE], cpu[CPU_SIZE];
    Backend backend;
    Version toolkit, driver, glibc, glibcxx;
    GpuList gpus;
} Host;

/* The names that flags and queries share. */
#define HOST_FIELDS "os cpu backend toolkit gpu driver glibc glibcxx"

/* Sets one of HOST_FIELDS from what a person typed. "any" makes it unknown. */
bool host_set(Host *host, const char *field, const char *value, Error *error);
/* Sets each of HOST_FIELDS that `fields` has as text. */
bool host_apply(Host *host, const json_t *fields, Error *error);
/* The form that `gpudeps host --json` prints. */
json_t *host_to_json(const Host *host);
void host_to_query(const Host *host, json_t *query);
/* The backend that its toolkit or GPUs point to, if any. */
Backend host_implied_backend(const Host *host);
Label host_describe(const Host *host);
