/* Whether one artifact runs on one host. docs/compatibility.md states the rules. */
#pragma once

#include "index/fit/profile.h"
#include "index/fit/request.h"

/* From the farthest miss to the nearest. */
typedef enum {
    REASON_NONE,
    REASON_BACKEND,
    REASON_CPU,
    REASON_VERSION,
    REASON_SOURCE,
    REASON_OPTIONS,
    REASON_OS,
    REASON_TOOLKIT,
    REASON_GLIBC,
    REASON_GLIBCXX,
    REASON_DRIVER,
    REASON_ARCH,
    REASON_PTX_DRIVER,
} Reason;

typedef struct {
    Reason reason; /* REASON_NONE if it fits */
    bool jit;
    Gpu gpu; /* the one that decided */
} Fit;

/* The binaries against the machine. */
Fit fit_host(const Profile *artifact, const Host *host);
/* That, and the key against the request. */
Fit fit_request(const Profile *artifact, const Request *request);
bool fit_is_other_os(const Profile *artifact, const Host *host);
/* The first option on which they disagree. */
bool fit_find_option_conflict(const Profile *artifact, const Request *request, Option *wanted);
Version fit_driver_floor(const Profile *artifact);
