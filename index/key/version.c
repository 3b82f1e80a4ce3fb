#include "index/key/version.h"

#include <ctype.h>
#include <inttypes.h>

Version version_scan(Bytes text) {
    Version version = {0};
    size_t end = 0;
    for (size_t at = 0; version.count < COUNT(version.part); at++) {
        size_t start = at;
        uint32_t value = 0;
        while (at < text.size && at - start < 6 && isdigit(text.data[at]))
            value = value * 10 + (uint32_t)(text.data[at++] - '0');
        if (at == start)
            break;
        version.part[version.count++] = value;
        end = at;
        if (at == text.size || text.data[at] != '.')
            break;
    }
    if (end)
        memcpy(version.text, text.data, end);
    return version;
}

Version version_of(const char *text) {
    return version_scan(bytes_of(text));
}

bool version_parse(const char *text, Version *out) {
    *out = version_of(text);
    return out->count && text_equal(out->text, text);
}

Version version_make(uint64_t major, uint64_t minor) {
    return version_of(label("%" PRIu64 ".%" PRIu64, major, minor).text);
}

Version version_minor(Version version) {
    return version.count > 2 ? version_make(version.part[0], version.part[1]) : version;
}

int version_compare(Version a, Version b) {
    for (size_t i = 0; i < COUNT(a.part); i++)
        if (a.part[i] != b.part[i])
            return order_of(a.part[i], b.part[i]);
    return 0;
}

bool version_same_minor(Version a, Version b) {
    return a.part[0] == b.part[0] && a.part[1] == b.part[1];
}

void version_raise(Version *floor, Version other) {
    if (version_compare(other, *floor) > 0)
        *floor = other;
}

bool version_below(Version have, Version need) {
    return have.count && version_compare(have, need) < 0;
}

Version version_of_macro(Bytes header, const char *name) {
    Label definition = label("#define %s", name);
    while ((header = bytes_after(header, definition.text)).size) {
        size_t blanks = 0;
        while (blanks < header.size && isblank(header.data[blanks]))
            blanks++;
        if (blanks)
            return version_scan(bytes_skip(header, blanks));
    }
    return (Version){0};
}

Label package_version_key(const char *version) {
    /* Marks, in rising order: a word (a pre-release), the end, a "+" suffix, a number by its length. */
    enum { WORD = '!', END = '#', SUFFIX = '$', NUMBER = '0' };
    Label key = {""};
    size_t size = 0;
    while (*version && size < 200) {
        size_t length = 0;
        if (isdigit((unsigned char)*version)) {
            while (version[0] == '0' && isdigit((unsigned char)version[1]))
                version++;
            length = least(strspn(version, "0123456789"), 64);
            key.text[size++] = (char)(NUMBER + length);
        } else if (isalpha((unsigned char)*version)) {
            while (length < 64 && isalpha((unsigned char)version[length]))
                length++;
            key.text[size++] = WORD;
        } else if (*version++ == '+') {
            key.text[size++] = SUFFIX;
        }
        memcpy(key.text + size, version, length);
        size += length;
        version += length;
    }
    key.text[size] = END;
    return key;
}

int package_version_compare(const char *a, const char *b) {
    return text_equal(a, b) ? 0 : strcmp(package_version_key(a).text, package_version_key(b).text);
}

bool package_version_matches(const char *wanted, const char *version) {
    const char *rest = text_after(version, wanted);
    return !*wanted || (rest && (!*rest || strchr(".-+", *rest)));
}
