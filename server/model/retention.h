/* Clean-up. An artifact is removed in two steps: it leaves the catalog at once, but its blobs stay for the
 * grace period, so that whoever has just resolved it can still download it. */
#pragma once

#include "server/model/service.h"

/* The report is {"dry_run", "releases", "artifacts", "artifact_count", "blobs", "bytes", "errors"}. */
json_t *retention_clean(Service *service, const char *actor, bool dry_run, Error *error);
/* Writes to the log which artifacts this server was asked for. */
bool retention_record_uses(Service *service, Error *error);
