/* This machine's OS, CPU and C and C++ runtimes. */
#pragma once

#include "index/fit/host.h"

void system_detect(Host *host);
