/* Who is asking, and what they may do. Only a token's hash is stored. */
#pragma once

#include "server/model/service.h"

typedef enum { ROLE_NONE, ROLE_READ, ROLE_WRITE, ROLE_ADMIN } Role;

typedef struct {
    char name[65];
    Role role;
    Label packages; /* space-separated; empty for all */
} Actor;

bool tokens_authenticate(Service *service, const char *secret, Actor *out, Error *error);
bool actor_check_role(const Actor *actor, Role role, Error *error);
bool actor_covers(const Actor *actor, const char *package);
/* A NULL package stands for all of them. */
bool actor_check_package(const Actor *actor, const char *package, Error *error);

/* `request` has name, role, packages and expires_in. The answer holds the secret, this once. */
json_t *tokens_create(Service *service, const Actor *actor, const json_t *request, Error *error);
json_t *tokens_list(const Service *service);
bool tokens_revoke(Service *service, const Actor *actor, const char *name, Error *error);
