/* The server's signing key and admin token. */
#pragma once

#include "server/model/service.h"

/* Loads them, or makes them on a first start. Refuses a key other than the one that the log names. */
bool identity_load(Service *service, Error *error);
/* Makes a new key, has the old one vouch for it, and signs every manifest and release again. It can be
 * run again after a crash. */
bool identity_rotate(Service *service, Error *error);
/* For a plan that signs: fails if the key was rotated under this server. */
bool identity_check_current(const Service *service, Error *error);
