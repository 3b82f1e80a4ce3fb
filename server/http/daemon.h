/* The HTTP server, on libmicrohttpd. Each connection has a thread, since handlers block on disks and S3. */
#pragma once

#include "server/model/service.h"

typedef struct Daemon Daemon;

/* Takes over the listening socket. */
Daemon *daemon_start(Service *service, int listener, Error *error);
/* Stops accepting, lets transfers finish until `give_up` says otherwise, and frees the daemon. */
void daemon_stop(Daemon *daemon, bool (*give_up)(void));
