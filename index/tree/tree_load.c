/* Reading a Tree from a tarball or a folder. */
#include "index/tree/tree.h"

#include <sys/stat.h>

enum { NAME_BYTES_PER_ENTRY = 200 };

typedef struct {
    Tree *tree;
    TreeLimits limits;
    uint64_t total_size, name_bytes;
    int spool;
    uint64_t spool_end, file_start;
} Loader;

static bool add_entry(Loader *loader, const TarEntry *entry, Error *error) {
    const TreeLimits *limits = &loader->limits;
    if (entry->kind == TAR_SPECIAL)
        return FAIL(error, ERROR_INVALID,
                    "entry '%s' is a device, FIFO or socket; only files, folders and links are allowed",
                    entry->path);
    if (most(strlen(entry->path), strlen(entry->link)) > limits->path_length)
        return FAIL(error, ERROR_TOO_LARGE, "entry '%.80s...' has a path longer than the limit of %zu bytes",
                    entry->path, (size_t)limits->path_length);
    loader->name_bytes += strlen(entry->path) + strlen(entry->link);
    if (loader->tree->count >= limits->entries ||
        loader->name_bytes > limits->entries * NAME_BYTES_PER_ENTRY + limits->path_length)
        return FAIL(error, ERROR_TOO_LARGE,
                    "at entry '%s': more than the limit of %zu entries, or of %d bytes of names for each",
                    entry->path, (size_t)limits->entries, NAME_BYTES_PER_ENTRY);
    uint64_t size = entry->kind == TAR_FILE ? entry->size : 0;
    if (size > limits->unpacked_size - loader->total_size)
        return FAIL(error, ERROR_TOO_LARGE,
                    "at entry '%s': the files are larger than the limit of %s unpacked", entry->path,
                    format_size(limits->unpacked_size).text);
    loader->total_size += size;
    bool is_link = entry->kind == TAR_SYMLINK || entry->kind == TAR_HARDLINK;
    *PUSH(*loader->tree) = (TreeEntry){.path = duplicate(entry->path),
                                       .link = is_link ? duplicate(entry->link) : NULL,
                                       .kind = entry->kind,
                                       .executable = entry->kind == TAR_FILE && entry->executable,
                                       .size = size,
                                       .offset = loader->spool_end};
    loader->file_start = loader->spool_end;
    loader->spool_end += (size + 63) / 64 * 64; /* aligned for libelf */
    return true;
}

/* Drops "." and empty parts. False if the name leaves the archive's root. */
static bool clean_name(const char *name, Buffer *out) {
    AUTO_FREE char *copy = duplicate(name);
    for (char *rest = copy; rest;) {
        const char *part = strsep(&rest, "/");
        if (*part && !text_equal(part, "."))
            buffer_add_item(out, "/", part);
    }
    return *name != '/' && (!out->size || tree_path_is_clean(out->data));
}

static bool on_entry(const TarEntry *entry, void *context, Error *error) {
    AUTO_BUFFER path = {0};
    AUTO_BUFFER link = {0};
    TarEntry cleaned = *entry;
    if (!clean_name(entry->path, &path) || (!path.size && entry->kind != TAR_FOLDER))
        return FAIL(error, ERROR_INVALID,
                    "entry '%s' escapes the archive's root, or has too long a name; pack with relative paths",
                    entry->path);
    if (entry->kind == TAR_HARDLINK && !clean_name(entry->link, &link))
        return FAIL(error, ERROR_INVALID,
                    "entry '%s' is a hard link to '%s', which escapes the archive's root", entry->path,
                    entry->link);
    cleaned.path = buffer_text(&path);
    if (entry->kind == TAR_HARDLINK)
        cleaned.link = buffer_text(&link);
    /* That is how tar stores a file that it was given twice, as by `find | tar -T -`. */
    bool is_repeat = entry->kind == TAR_HARDLINK && text_equal(cleaned.link, cleaned.path);
    return !path.size || is_repeat || add_entry(context, &cleaned, error);
}

static bool on_data(Bytes piece, uint64_t offset, void *context, Error *error) {
    const Loader *loader = context;
    return file_write_at(loader->spool, piece, loader->file_start + offset, error);
}

/* Hard links become copies, so that an installed tree needs only files, folders and symlinks. */
static bool resolve_hard_links(Loader *loader, Error *error) {
    EACH (entry, *loader->tree) {
        if (entry->kind != TAR_HARDLINK)
            continue;
        const TreeEntry *target = tree_find(loader->tree, entry->link);
        if (!target || (target->kind != TAR_FILE && target->kind != TAR_SYMLINK))
            return FAIL(error, ERROR_INVALID,
                        "entry '%s' is a hard link to '%s', which is not a file in the archive", entry->path,
                        entry->link);
        if ((loader->total_size += target->size) > loader->limits.unpacked_size)
            return FAIL(error, ERROR_TOO_LARGE,
                        "at entry '%s': the files are larger than the limit of %s unpacked", entry->path,
                        format_size(loader->limits.unpacked_size).text);
        free(entry->link);
        *entry = (TreeEntry){.path = entry->path,
                             .link = target->link ? duplicate(target->link) : NULL,
                             .kind = target->kind,
                             .executable = target->executable,
                             .size = target->size,
                             .offset = target->offset};
    }
    return true;
}

bool tree_from_archive(Tree *tree, Bytes archive, const char *scratch_folder, TreeLimits limits,
                       Error *error) {
    enum { HEADER_ALLOWANCE = 8192 };
    AUTO_SCRATCH spool = {0};
    if (!scratch_open_unnamed(&spool, scratch_folder, error))
        return false;
    Loader loader = {.tree = tree, .limits = limits, .spool = spool.descriptor};
    TarVisitor visitor = {on_entry, on_data, &loader,
                          limits.unpacked_size + (limits.entries + 128) * HEADER_ALLOWANCE};
    if (!tar_read(archive, &visitor, error) || !tree_arrange(tree, limits, error) ||
        !resolve_hard_links(&loader, error))
        return false;
    if (ftruncate(spool.descriptor, (off_t)loader.spool_end))
        return FAIL_ERRNO(error, "cannot write in %s", scratch_folder);
    return mapping_of(&tree->spool, spool.descriptor, error);
}

static bool add_from_disk(Loader *loader, const char *relative, Error *error) {
    Path path = path_of("%s/%s", loader->tree->folder, relative), link = {""};
    struct stat status;
    if (lstat(path.text, &status) ||
        (S_ISLNK(status.st_mode) && readlink(path.text, link.text, PATH_MAX) < 0))
        return FAIL_ERRNO(error, "cannot read %s", path.text);
    TarKind kind = S_ISREG(status.st_mode)   ? TAR_FILE
                   : S_ISDIR(status.st_mode) ? TAR_FOLDER
                   : S_ISLNK(status.st_mode) ? TAR_SYMLINK
                                             : TAR_SPECIAL;
    return add_entry(loader,
                     &(TarEntry){kind, relative, link.text, status.st_mode & 0111, (uint64_t)status.st_size},
                     error);
}

static bool add_children(Loader *loader, const char *relative, Error *error) {
    AUTO_STRINGS names = {0};
    if (!folder_list(path_of("%s/%s", loader->tree->folder, relative).text, &names, error))
        return false;
    EACH (name, names)
        if (!text_among(*name, ".git " METADATA_FOLDER) &&
            !add_from_disk(loader, path_of("%s%s%s", relative, *relative ? "/" : "", *name).text, error))
            return false;
    return true;
}

bool tree_from_folder(Tree *tree, const char *folder, TreeLimits limits, Error *error) {
    Loader loader = {.tree = tree, .limits = limits};
    if (!path_is_folder(folder))
        return FAIL(error, ERROR_INVALID, "%s is not a folder", folder);
    tree->folder = duplicate(path_real(folder).text);
    if (!add_children(&loader, "", error))
        return false;
    for (size_t i = 0; i < tree->count; i++)
        if (tree->items[i].kind == TAR_FOLDER && !add_children(&loader, tree->items[i].path, error))
            return false;
    return tree_arrange(tree, limits, error);
}

bool tree_from_path(Tree *tree, const char *path, const char *scratch_folder, Error *error) {
    enum { AT_TAR_MAGIC = 257 };
    if (path_is_folder(path))
        return tree_from_folder(tree, path, TREE_LIMITS_DEFAULT, error);
    AUTO_MAPPING file = {0};
    if (!mapping_open(&file, path, error))
        return FAIL(error, ERROR_INVALID, "%s", error->message);
    if (!text_equal(tar_compression(file.bytes), "none") ||
        bytes_start_with(bytes_skip(file.bytes, AT_TAR_MAGIC), "ustar"))
        return tree_from_archive(tree, file.bytes, scratch_folder, TREE_LIMITS_DEFAULT, error);
    Path real = path_real(path);
    tree->folder = duplicate(path_parent(real.text).text);
    return add_from_disk(&(Loader){.tree = tree, .limits = TREE_LIMITS_DEFAULT}, path_name(real.text), error);
}
