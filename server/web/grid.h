/* A package's grid of OS against toolkit. */
#pragma once

#include "server/web/html.h"

void grid_write(Page *page, const char *package);
