#include "index/key/file_name.h"

#include <ctype.h>

static Label stem_of(const char *file) {
    static const char *const extensions[] = {".tar.gz", ".tar.xz", ".tar.bz2", ".tar.zst", ".tgz",
                                             ".txz",    ".tbz2",   ".tzst",    ".tar"};
    Label stem = label("%s", file);
    for (size_t i = 0; i < COUNT(extensions); i++)
        if (text_ends(label_lower(file).text, extensions[i]))
            return label("%.*s", (int)(strlen(stem.text) - strlen(extensions[i])), file);
    return stem;
}

/* 11.7.0, cuda-11.8.0, cu118, cuda, hip, rocm-6.2 or cpu. */
static bool parse_toolkit_word(const char *word, Key *key) {
    Error ignored;
    if (isdigit((unsigned char)*word)) {
        key->backend = BACKEND_CUDA;
        return version_parse(word, &key->toolkit) && key->toolkit.count > 1 && key->toolkit.part[0] >= 9 &&
               key->toolkit.part[0] < 100;
    }
    if (text_starts(word, "cu") && toolkit_parse(word, &key->toolkit, &ignored)) {
        key->backend = BACKEND_CUDA;
        return true;
    }
    size_t length = strcspn(word, "-");
    key->toolkit = (Version){0};
    return backend_parse(label("%.*s", (int)length, word).text, &key->backend, &ignored) &&
           key->backend != BACKEND_ANY &&
           (!word[length] || toolkit_parse(word + length + 1, &key->toolkit, &ignored));
}

static void parse_variant_word(const char *word, Key *key) {
    Error ignored;
    Version python;
    if (text_starts(word, "py") && version_parse(word + 2, &python))
        (void)options_set(&key->options, "python", python.text, &ignored);
    else if (text_starts(word, "rocm-"))
        (void)toolkit_parse(word, &key->toolkit, &ignored);
    else if (text_equal(word, "x86")) /* the name was split at the _ of x86_64 */
        TEXT_SET(key->cpu, "x86_64");
    else if (text_among(word, "aarch64 arm64 amd64 ppc64le"))
        (void)cpu_parse(word, key->cpu, &ignored);
}

bool file_name_parse(const char *file, Key *key) {
    AUTO_STRINGS words = {0};
    AUTO_BUFFER name = {0};
    Error ignored;
    strings_split(&words, label_lower(stem_of(file).text).text, "_");
    /* A package's name may hold '_' too, so look for the OS and toolkit pair. */
    for (size_t at = 1; at + 1 < words.count; at++) {
        Key parsed = *key;
        buffer_add_item(&name, "_", words.items[at - 1]);
        bool looks_like_os =
            strpbrk(words.items[at], "0123456789") || text_among(words.items[at], "linux debian arch gentoo");
        if (!looks_like_os || !os_parse(words.items[at], parsed.os, &ignored) ||
            !parse_toolkit_word(words.items[at + 1], &parsed) ||
            !package_name_parse(name.data, parsed.name, &ignored))
            continue;
        for (size_t i = at + 2; i < words.count; i++)
            parse_variant_word(words.items[i], &parsed);
        *key = parsed;
        return true;
    }
    return false;
}

Label file_name_package(const char *file) {
    Label stem = label_lower(stem_of(file).text);
    for (char *c = stem.text; *c; c++)
        if (strchr("-_", *c) && isdigit((unsigned char)c[1]))
            return label("%.*s", (int)(c - stem.text), stem.text);
    return stem;
}

FileName file_name_of(const Key *key, const char *variant) {
    Option option;
    Version python = {0};
    if (options_get(&key->options, "python", &option))
        python = version_of(option.value);
    Label toolkit = label("%s", key->backend == BACKEND_HIP ? "hip_rocm" : backend_name(key->backend));
    if (key->backend == BACKEND_CUDA && key->toolkit.count)
        toolkit = label("%s%s", python.count || key->toolkit.count == 1 ? "cuda-" : "", key->toolkit.text);
    FileName file;
    TEXT_SET(file.text, label("%s_%s_%s%s%s%s.tar.gz", key->name, key->os, toolkit.text,
                              python.count ? "_py" : "", python.text, variant)
                            .text);
    return file;
}

FileName file_name_as_gzip(const char *file) {
    FileName result;
    TEXT_SET(result.text, label("%s.tar.gz", stem_of(file).text).text);
    return result;
}

FileName file_name_normalized(const char *file, size_t parts) {
    AUTO_STRINGS words = {0};
    AUTO_BUFFER name = {0};
    strings_split(&words, stem_of(file).text, "_");
    EACH (word, words) {
        Key key;
        if (word == words.items || !parse_toolkit_word(*word, &key) || key.backend != BACKEND_CUDA ||
            !key.toolkit.count) {
            buffer_add_item(&name, "_", *word);
            continue;
        }
        for (size_t i = 0; i < parts; i++)
            buffer_printf(&name, "%c%u", i ? '.' : '_', key.toolkit.part[i]);
    }
    FileName result;
    TEXT_SET(result.text, label("%s%s", buffer_text(&name), file + strlen(stem_of(file).text)).text);
    return result;
}

bool file_name_is_valid(const char *file) {
    return isalnum((unsigned char)*file) && text_is_word(file, "._+-") && text_ends(file, ".tar.gz") &&
           strlen(file) < 240;
}
