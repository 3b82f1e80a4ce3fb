/* The work that a server does by the clock. */
#pragma once

#include "server/model/service.h"

typedef struct Upkeep Upkeep;

Upkeep *upkeep_start(Service *service);
/* Also records the last uses of artifacts. */
void upkeep_stop(Upkeep **upkeep);
