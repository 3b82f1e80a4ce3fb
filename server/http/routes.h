/* The table of routes. docs/openapi.yaml describes the same, and a test holds the two together. */
#pragma once

#include "server/http/exchange.h"

typedef enum { BODY_NONE, BODY_JSON, BODY_LOG, BODY_FILE } BodyKind;

enum {
    ROUTE_ALL_PACKAGES = 1, /* not for a token that is limited to some */
    ROUTE_UPSTREAM = 2,     /* a mirror asks its upstream first */
    ROUTE_LOCAL = 4,        /* a write that a mirror takes too */
    ROUTE_PAGE = 8,         /* for browsers */
};

typedef bool (*Handler)(Exchange *exchange, Error *error);

struct Route {
    const char *method, *pattern; /* each {name} in the pattern matches one segment */
    Role role;
    Handler handle;
    const char *parameters; /* space-separated; NULL allows any */
    unsigned flags;
    BodyKind body;
    Handler admit; /* may refuse before the body is sent */
};

/* Ends with a zeroed Route. */
extern const Route routes[];
