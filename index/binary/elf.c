#include "index/binary/elf.h"

#include <gelf.h>
#include <pthread.h>

/* libelf reads the headers. Section contents are read in place, so that no copy of them is made. */
typedef struct {
    Elf *elf;
    Bytes file;
    size_t word; /* 4 or 8 */
    const ElfVisitor *visitor;
    size_t budget; /* of names, since sections may overlap and chains may be shared */
} Reader;

enum { NAME_LIMIT = 4096, SECTION_LIMIT = 1 << 18, MACHINE_CUDA = 190, MACHINE_AMDGPU = 224 };

static void end_elf(Elf **elf) {
    elf_end(*elf);
}

static void start_library(void) {
    elf_version(EV_CURRENT);
}

bool elf_has_magic(Bytes file) {
    return bytes_start_with(file, ELFMAG);
}

static bool section_at(const Reader *reader, size_t index, GElf_Shdr *header, Bytes *contents) {
    Elf_Scn *section = elf_getscn(reader->elf, index);
    *contents = (Bytes){reader->file.data, 0};
    return section && gelf_getshdr(section, header) &&
           (header->sh_type == SHT_NOBITS ||
            bytes_slice(reader->file, header->sh_offset, header->sh_size, contents));
}

static const char *string_at(Bytes table, uint64_t offset) {
    Bytes rest = bytes_skip(table, offset);
    return rest.size && memchr(rest.data, 0, least(rest.size, NAME_LIMIT)) ? (const char *)rest.data : "";
}

/* False once the budget is spent. */
static bool report(Reader *reader, ElfName kind, Bytes strings, uint64_t offset) {
    const char *name = string_at(strings, offset);
    if (!reader->budget)
        return false;
    reader->budget--;
    if (*name)
        reader->visitor->on_name(kind, name, reader->visitor->context);
    return true;
}

static void read_dynamic(Reader *reader, Bytes entries, Bytes strings) {
    for (; entries.size >= 2 * reader->word; entries = bytes_skip(entries, 2 * reader->word)) {
        uint64_t tag = bytes_integer(entries, 0, reader->word),
                 value = bytes_integer(entries, reader->word, reader->word);
        if (tag == DT_NULL)
            return;
        if (tag == DT_NEEDED)
            report(reader, ELF_NEEDED, strings, value);
        if (tag == DT_RPATH || tag == DT_RUNPATH)
            report(reader, ELF_RUN_PATH, strings, value);
    }
}

#define FIELD(bytes, type, field) bytes_integer(bytes, offsetof(type, field), sizeof(((type *)0)->field))

static Bytes next_in_chain(Bytes record, uint64_t distance) {
    return bytes_skip(record, distance ? distance : record.size);
}

static void read_needed_versions(Reader *reader, Bytes record, Bytes strings) {
    for (; record.size; record = next_in_chain(record, FIELD(record, Elf64_Verneed, vn_next))) {
        Bytes need = next_in_chain(record, FIELD(record, Elf64_Verneed, vn_aux));
        for (; need.size; need = next_in_chain(need, FIELD(need, Elf64_Vernaux, vna_next))) {
            bool weak = FIELD(need, Elf64_Vernaux, vna_flags) & VER_FLG_WEAK;
            if (!report(reader, ELF_VERSION_NEEDED, strings,
                        weak ? strings.size : FIELD(need, Elf64_Vernaux, vna_name)))
                return;
        }
    }
}

static void read_defined_versions(Reader *reader, Bytes record, Bytes strings) {
    for (; record.size; record = next_in_chain(record, FIELD(record, Elf64_Verdef, vd_next)))
        report(reader, ELF_VERSION_DEFINED, strings,
               bytes_integer(record, FIELD(record, Elf64_Verdef, vd_aux), 4));
}

static void read_symbols(Reader *reader, Bytes symbols, Bytes strings) {
    bool wide = reader->word == 8;
    for (; symbols.size; symbols = bytes_skip(symbols, wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym))) {
        uint64_t info = wide ? FIELD(symbols, Elf64_Sym, st_info) : FIELD(symbols, Elf32_Sym, st_info);
        uint64_t section = wide ? FIELD(symbols, Elf64_Sym, st_shndx) : FIELD(symbols, Elf32_Sym, st_shndx);
        if (GELF_ST_BIND(info) != STB_LOCAL)
            report(reader, section == SHN_UNDEF ? ELF_SYMBOL_UNDEFINED : ELF_SYMBOL_DEFINED, strings,
                   bytes_integer(symbols, 0, 4));
    }
}

static void read_names(Reader *reader, const GElf_Shdr *header, Bytes contents, ElfKind kind) {
    GElf_Shdr linked;
    Bytes strings;
    if (!section_at(reader, header->sh_link, &linked, &strings))
        return;
    if (header->sh_type == SHT_DYNAMIC)
        read_dynamic(reader, contents, strings);
    if (header->sh_type == SHT_GNU_verneed)
        read_needed_versions(reader, contents, strings);
    if (header->sh_type == SHT_GNU_verdef)
        read_defined_versions(reader, contents, strings);
    if (header->sh_type == (kind == ELF_OBJECT ? SHT_SYMTAB : SHT_DYNSYM) && reader->visitor->wants_symbols)
        read_symbols(reader, contents, strings);
}

static bool read_sections(Reader *reader, ElfHeader *out) {
    size_t count = 0, names_index = 0;
    uint64_t total = 0;
    GElf_Shdr header;
    Bytes names, contents;
    if (elf_getshdrnum(reader->elf, &count) || !count)
        return true;
    if (elf_getshdrstrndx(reader->elf, &names_index) || !section_at(reader, names_index, &header, &names))
        return false;
    out->has_sections = true;
    for (size_t i = 1; i < count; i++) {
        /* Sections that add up to more than the file overlap, and would be read again and again. */
        if (!section_at(reader, i, &header, &contents) || (total += contents.size) > reader->file.size)
            return false;
        read_names(reader, &header, contents, out->kind);
        if (reader->visitor->on_section)
            reader->visitor->on_section(string_at(names, header.sh_name), contents, reader->visitor->context);
    }
    return true;
}

static const char *cpu_of(const GElf_Ehdr *header) {
    if (header->e_ident[EI_DATA] != ELFDATA2LSB)
        return NULL;
    switch (header->e_machine) {
    case EM_X86_64: return "x86_64";
    case EM_AARCH64: return "aarch64";
    case EM_PPC64: return "ppc64le";
    case EM_RISCV: return "riscv64";
    case EM_386: return "i686";
    case EM_ARM: return "arm";
    default: return NULL;
    }
}

/* libelf allocates for every section as it opens a file, so an absurd extended count is refused first. */
static bool has_sane_section_count(Bytes file) {
    bool wide = bytes_integer(file, EI_CLASS, 1) == ELFCLASS64;
    Bytes first =
        bytes_skip(file, wide ? FIELD(file, Elf64_Ehdr, e_shoff) : FIELD(file, Elf32_Ehdr, e_shoff));
    return first.data == file.data ||
           (wide ? FIELD(first, Elf64_Shdr, sh_size) : FIELD(first, Elf32_Shdr, sh_size)) <= SECTION_LIMIT;
}

bool elf_read(Bytes file, const ElfVisitor *visitor, ElfHeader *out) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_library);
    *out = (ElfHeader){0};
    if (bytes_integer(file, EI_DATA, 1) != ELFDATA2LSB || !has_sane_section_count(file))
        return false;
    AUTO(end_elf) Elf *elf = elf_memory((char *)file.data, file.size);
    GElf_Ehdr header;
    if (!elf || !gelf_getehdr(elf, &header))
        return false;
    out->cpu = cpu_of(&header);
    out->kind = header.e_type == ET_REL ? ELF_OBJECT : header.e_type == ET_DYN ? ELF_SHARED : ELF_PROGRAM;
    if (!out->cpu)
        return header.e_machine == MACHINE_CUDA || header.e_machine == MACHINE_AMDGPU;
    Reader reader = {elf, file, header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4, visitor, file.size / 8};
    return read_sections(&reader, out);
}
