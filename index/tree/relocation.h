/* What ties a tree to the place where it was built, and how it is undone. Binaries are never patched. */
#pragma once

#include "index/tree/tree.h"

/* A set of prefixes is a JSON object. Each key is a build-time path, and its value names what was there:
 * "" for the tree itself, or a dependency. */

/* Adds the prefixes that the tree's .pc files state. */
bool relocation_find_prefixes(const Tree *tree, json_t *prefixes, Error *error);
/* Makes absolute links into the tree relative. */
void relocation_fix_links(Tree *tree, const json_t *prefixes);
/* Refuses any link that leaves the tree, also by way of other links. Those in the folder `except`, which may
 * be NULL, are passed over. */
bool relocation_check_links(const Tree *tree, const char *except, Error *error);
/* Flags the text files that name a prefix, and notes what cannot be moved. */
bool relocation_mark_files(Tree *tree, const json_t *prefixes, Strings *notes, Error *error);
/* `moves` maps each old prefix to the new one. */
void relocation_rewrite(const char *path, Bytes text, const json_t *moves, Buffer *out);
