#include "index/catalog/query.h"

#include "index/catalog/index_keys.h"

/* Moves to a posting list's newest entry below `bound`. */
static bool newest_below(Cursor *cursor, const char *field, const char *value, uint64_t bound) {
    AUTO_BUFFER key = {0};
    posting_key_prefix(field, value, &key);
    size_t prefix_size = key.size;
    key_add_order(&key, bound);
    return cursor_seek_before(cursor, buffer_bytes(&key), (Bytes){buffer_bytes(&key).data, prefix_size});
}

/* Intersects the lists by leaping each to where the others stand, so the rarest value sets the cost. */
static bool newest_match_below(Cursor *cursor, const json_t *filters, uint64_t bound) {
    if (!json_object_size(filters))
        return newest_below(cursor, "all", "", bound);
    for (size_t agreed = 0;;) {
        const char *field;
        json_t *value;
        json_object_foreach ((json_t *)filters, field, value) {
            if (!newest_below(cursor, field, json_as_text(value), bound))
                return false;
            uint64_t found = key_order(cursor->key) + 1;
            agreed = found == bound ? agreed + 1 : 1;
            bound = found;
            if (agreed == json_object_size(filters))
                return true;
        }
    }
}

uint64_t query_list(const Catalog *catalog, const json_t *filters, uint64_t cursor, size_t limit,
                    Strings *ids) {
    AUTO_TRANSACTION transaction = transaction_read(catalog_database(catalog));
    AUTO_CURSOR postings = cursor_open(&transaction, TABLE_POSTINGS);
    for (uint64_t bound = cursor ? cursor : UINT64_MAX; newest_match_below(&postings, filters, bound);
         bound = key_order(postings.key)) {
        if (ids->count == limit)
            return bound;
        strings_addf(ids, "%.*s", (int)postings.value.size, (const char *)postings.value.data);
    }
    return 0;
}

void query_packages(const Catalog *catalog, const char *after, size_t limit, Strings *names) {
    AUTO_TRANSACTION transaction = transaction_read(catalog_database(catalog));
    AUTO_CURSOR cursor = cursor_open(&transaction, TABLE_PROFILES);
    while (names->count < limit && cursor_seek(&cursor, bytes_of(label("%s\1", after).text), (Bytes){0})) {
        strings_add(names, (const char *)cursor.key.data);
        after = names->items[names->count - 1];
    }
}

bool query_has_backend(const Catalog *catalog, const char *name, Backend backend) {
    AUTO_TRANSACTION transaction = transaction_read(catalog_database(catalog));
    AUTO_CURSOR cursor = cursor_open(&transaction, TABLE_PROFILES);
    AUTO_BUFFER prefix = {0};
    profile_key_prefix(name, backend, &prefix);
    return cursor_seek(&cursor, buffer_bytes(&prefix), buffer_bytes(&prefix));
}

typedef struct {
    bool (*visit)(const Profile *profile, void *context); /* false to stop */
    void *context;
    bool every_upload; /* not only the newest of those that fit alike */
} Walk;

static void walk_profiles(const Catalog *catalog, const char *name, Backend backend,
                          const char *version_prefix, Walk walk) {
    AUTO_TRANSACTION transaction = transaction_read(catalog_database(catalog));
    AUTO_CURSOR cursor = cursor_open(&transaction, TABLE_PROFILES);
    AUTO_BUFFER end = {0};
    profile_key_prefix(name, backend, &end);
    buffer_add(&end, version_prefix);
    buffer_add(&end, "\xff");
    Bytes prefix = {buffer_bytes(&end).data, end.size - 1};
    for (bool more = cursor_seek_before(&cursor, buffer_bytes(&end), prefix); more;) {
        Profile profile;
        memcpy(&profile, cursor.value.data, sizeof profile);
        if (!walk.visit(&profile, walk.context))
            return;
        Bytes kind = {cursor.key.data, cursor.key.size - ORDER_SIZE};
        more = cursor_previous(&cursor, prefix);
        if (more && !walk.every_upload && cursor.key.size > kind.size &&
            !memcmp(cursor.key.data, kind.data, kind.size))
            more = cursor_seek_before(&cursor, kind, prefix);
    }
}

typedef struct {
    void (*visit)(const Profile *, void *);
    void *context;
} Visitor;

static bool visit_and_go_on(const Profile *profile, void *context) {
    const Visitor *visitor = context;
    visitor->visit(profile, visitor->context);
    return true;
}

void query_profiles(const Catalog *catalog, const char *name, void (*visit)(const Profile *, void *),
                    void *context) {
    for (Backend backend = BACKEND_CUDA; backend <= BACKEND_CPU; backend++)
        walk_profiles(catalog, name, backend, "", (Walk){visit_and_go_on, &(Visitor){visit, context}, false});
}

static bool consider(const Profile *profile, void *context) {
    Choice *choice = context;
    const char *best = choice->best.profile.version;
    if (choice->found && !choice->explains && package_version_compare(profile->version, best) < 0)
        return false;
    choice_consider(choice, profile);
    return true;
}

static void choose_in_backend(const Catalog *catalog, Backend backend, Choice *choice) {
    const Request *request = choice->request;
    Walk walk = {consider, choice, *request->revision};
    Label version = {""};
    if (*request->version && !choice->explains) {
        /* The very version that was named wins. Only then come the longer ones that it starts. */
        version = package_version_key(request->version);
        walk_profiles(catalog, request->name, backend, version.text, walk);
        if (choice->found)
            return;
        version.text[strlen(version.text) - 1] = '\0';
    }
    walk_profiles(catalog, request->name, backend, version.text, walk);
}

void query_choose(const Catalog *catalog, Choice *choice) {
    Backend wanted = choice->request->host.backend;
    for (Backend backend = BACKEND_CUDA; backend <= BACKEND_CPU; backend++)
        if (choice->explains || backend == wanted || wanted == BACKEND_ANY)
            choose_in_backend(catalog, backend, choice);
}
