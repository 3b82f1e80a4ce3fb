/* Snapshots of the catalog's documents, so that a new server need not read the whole log. They are derived:
 * any of them may be deleted. */
#pragma once

#include "index/catalog/catalog.h"
#include "server/store/store.h"

/* The document that holds the number and hash of the last record applied. It sorts last, so a catalog
 * that was loaded only in part has none. */
#define HEAD_KEY "~head"

/* The record number of the newest checkpoint; 0 if there is none. */
bool checkpoint_newest(Store *store, uint64_t *out, Error *error);
bool checkpoint_write(Store *store, const Catalog *catalog, const char *scratch, Error *error);
bool checkpoint_load(Store *store, uint64_t number, Catalog *catalog, const char *scratch, Error *error);
