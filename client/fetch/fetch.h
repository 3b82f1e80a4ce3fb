/* The main job: get what fits, and on a miss build it once for everyone. */
#pragma once

#include "client/build/builder.h"
#include "client/fetch/wish.h"

bool fetch(Remote *remote, const Wish *wish, Fetched *out, Error *error);
/* Fetches one of a recipe's `depends` for the build that `wish` caused, and adds it to that build. */
bool fetch_dependency(Remote *remote, const Wish *wish, const char *spec, Build *build, Error *error);
