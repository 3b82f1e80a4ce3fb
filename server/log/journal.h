/* The append-only log, and the catalog's place in it. Every change to the server's state goes through here.
 * A record is created only if its number is free, which is all the agreement that several servers need. */
#pragma once

#include "index/catalog/catalog.h"
#include "server/log/record.h"
#include "server/store/store.h"

typedef struct Journal Journal;

/* `plan` reads the catalog and adds to `changes`. It runs again if another server wrote first. With no
 * changes, no record is written. */
typedef struct {
    const char *actor, *action;
    bool (*plan)(const Catalog *catalog, void *context, json_t *changes, Error *error);
    void *context;
} Update;

/* Brings the catalog up to date, from a checkpoint and the log if need be. */
Journal *journal_open(Store *store, Catalog *catalog, const char *scratch, Error *error);
void journal_close(Journal *journal);
bool journal_commit(Journal *journal, Update update, Error *error);
/* Commits changes that depend on nothing in the catalog. */
bool journal_write(Journal *journal, const char *actor, const char *action, json_t *changes, Error *error);
/* Afterwards the catalog has all that any server had acknowledged before the call. */
bool journal_refresh(Journal *journal, Error *error);
/* The number of the last record applied. */
uint64_t journal_head(const Catalog *catalog);
bool journal_checkpoint_if_due(Journal *journal, uint64_t every, Error *error);
