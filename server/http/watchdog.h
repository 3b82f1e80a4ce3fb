/* Closes connections that miss their deadline. libmicrohttpd's own timeout counts only silence, so a client
 * that drips a byte now and then would hold its thread for ever. */
#pragma once

typedef struct Watchdog Watchdog;
typedef struct Watch Watch;

Watchdog *watchdog_start(void);
/* Every watch must have been removed. */
void watchdog_stop(Watchdog *watchdog);
Watch *watchdog_add(Watchdog *watchdog, int socket);
/* Call it before the socket is closed. */
void watchdog_remove(Watchdog *watchdog, Watch *watch);
/* `deadline` is on the steady clock; 0 means none. */
void watch_until(Watch *watch, double deadline);
