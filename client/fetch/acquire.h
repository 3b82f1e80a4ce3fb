/* Installs an artifact that has been chosen, after the artifacts that it depends on. */
#pragma once

#include "client/fetch/wish.h"

/* ERROR_MISSING if a dependency is gone, or does not fit `host` (which may be NULL). */
bool acquire(Remote *remote, Order order, const Host *host, Fetched *out, Error *error);
/* From the cache if it is there, and else from a server. */
json_t *acquire_manifest(Remote *remote, const char *id, bool offline, Error *error);
