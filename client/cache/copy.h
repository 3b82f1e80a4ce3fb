/* Copies a cached artifact, with its dependencies, into a folder of the user's. */
#pragma once

#include "client/cache/install.h"

/* Touches nothing if it is there already. Without `force`, files that gpudeps did not put there stop it. */
bool copy_install(const Settings *settings, const Install *from, const char *folder, bool force,
                  Error *error);
