/* Releases: "release/TAG" holds the signed list, and "latest" points at one. */
#pragma once

#include "server/model/tokens.h"

/* The signed release with a "state" of {latest, pinned, withdrawn, yanked}. `tag` may be "latest". */
json_t *releases_get(Service *service, const char *tag, Error *error);
/* The newest first, starting below the tag `before`. */
json_t *releases_list(const Service *service, const char *before, size_t limit);
bool releases_is_yanked(const json_t *release, const char *id);
/* The file in the release, or an error that says where it last was. */
const json_t *releases_find_file(const Service *service, const json_t *release, const char *name, bool pinned,
                                 Error *error);
/* The stored form, which owns the release's tarballs. */
json_t *releases_wrap(json_t *release);
void releases_sign(json_t *release, const SigningKey *key);

/* `request` may have "files", a list of {id, name, carried}, and "run" and "lease". */
json_t *releases_create(Service *service, const Actor *actor, const json_t *request, Error *error);
/* Moves latest back to `tag`, or by one if it is empty. The answer is {"latest", "withdrawn", "yanked"}. */
json_t *releases_roll_back(Service *service, const Actor *actor, const char *tag, Error *error);
bool releases_pin(Service *service, const Actor *actor, const char *tag, bool pinned, Error *error);
