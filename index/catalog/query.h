/* Finding artifacts through the catalog's indexes. Nothing here scans all artifacts. */
#pragma once

#include "index/catalog/catalog.h"
#include "index/fit/choice.h"

/* The ids, newest first, of artifacts that have every value in `filters` (an object of POSTING_FIELDS).
 * Starts below `cursor` (0: at the newest) and returns the next cursor, or 0 at the end. */
uint64_t query_list(const Catalog *catalog, const json_t *filters, uint64_t cursor, size_t limit,
                    Strings *ids);
/* Up to `limit` packages with a published artifact, in order, after `after`. */
void query_packages(const Catalog *catalog, const char *after, size_t limit, Strings *names);
bool query_has_backend(const Catalog *catalog, const char *name, Backend backend);
/* Visits the newest published artifact of each kind, a package's highest versions first. */
void query_profiles(const Catalog *catalog, const char *name, void (*visit)(const Profile *, void *),
                    void *context);
/* Shows `choice` the artifacts that could win, or all of the package if it is to explain. */
void query_choose(const Catalog *catalog, Choice *choice);
