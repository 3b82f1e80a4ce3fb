#include "index/catalog/index_keys.h"

void key_add_order(Buffer *key, uint64_t order) {
    buffer_add_integer(key, __builtin_bswap64(order), ORDER_SIZE);
}

uint64_t key_order(Bytes key) {
    return __builtin_bswap64(bytes_integer(key, key.size - ORDER_SIZE, ORDER_SIZE));
}

void profile_key_prefix(const char *name, Backend backend, Buffer *out) {
    buffer_append(out, name, strlen(name) + 1);
    buffer_add_integer(out, backend, 1);
}

void profile_key(const Profile *profile, Buffer *out) {
    profile_key_prefix(profile->name, profile->backend, out);
    buffer_add(out, package_version_key(profile->version).text);
    buffer_add_integer(out, 0, 1);
    key_add_order(out, profile_fit_hash(profile));
    key_add_order(out, profile->order);
}

void posting_key_prefix(const char *field, const char *value, Buffer *out) {
    buffer_printf(out, "%s=%s", field, value);
    buffer_add_integer(out, 0, 1);
}
