/* The keys of the catalog's artifact indexes, which its writer and its queries share. */
#pragma once

#include "index/fit/profile.h"

#define POSTING_FIELDS "name version os cpu backend toolkit state"

enum { ORDER_SIZE = 8 };

/* Profiles of published artifacts: NAME 0 BACKEND VERSION-KEY 0 FIT-HASH ORDER. */
void profile_key_prefix(const char *name, Backend backend, Buffer *out);
void profile_key(const Profile *profile, Buffer *out);
/* Postings: FIELD=VALUE 0 ORDER, holding the artifact's id. Every artifact is also under "all=". */
void posting_key_prefix(const char *field, const char *value, Buffer *out);
void key_add_order(Buffer *key, uint64_t order);
uint64_t key_order(Bytes key);
