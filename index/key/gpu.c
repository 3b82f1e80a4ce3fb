#include "index/key/gpu.h"

#include <ctype.h>

enum { WHOLE_MAJOR = 0xff };

static bool parse_features(char *rest, Gpu *out) {
    while (rest) {
        const char *feature = strsep(&rest, ":");
        uint8_t state = text_ends(feature, "+") ? FEATURE_ON : FEATURE_OFF;
        if (text_among(feature, "xnack+ xnack-"))
            out->xnack = state;
        else if (text_among(feature, "sramecc+ sramecc-"))
            out->sramecc = state;
        else
            return false;
    }
    return true;
}

static bool parse_amd(char *rest, Gpu *out) {
    char *processor = strsep(&rest, ":");
    *out = (Gpu){.vendor = BACKEND_HIP, .forms = FORM_BINARY};
    if (text_ends(processor, "-generic")) {
        Version family;
        processor[strlen(processor) - strlen("-generic")] = '\0';
        text_swap(processor, '-', '.');
        if (!version_parse(processor, &family) || family.count > 2 || family.part[0] > 99 ||
            family.part[1] > 99)
            return false;
        out->suffix = 'g';
        out->number = (uint16_t)(family.part[0] << 8 | (family.count == 2 ? family.part[1] : WHOLE_MAJOR));
    } else {
        if ((!text_is_hex(processor, 3) && !text_is_hex(processor, 4)) || *processor == '0')
            return false;
        out->number = (uint16_t)strtoul(processor, NULL, 16);
    }
    return parse_features(rest, out);
}

static bool parse_nvidia(const char *text, Gpu *out) {
    const char *number = text + strcspn(text, "0123456789");
    Label prefix = label("%.*s", (int)(number - text), text);
    Version capability = version_of(number);
    const char *rest = number + strlen(capability.text);
    uint32_t value =
        capability.count == 2 ? capability.part[0] * 10 + capability.part[1] : capability.part[0];
    if (capability.count > 2 || capability.part[1] > 9 || value < 20 || value > 999)
        return false;
    /* PyTorch's 8.6 is machine code alone; CMake's 86 and nvcc's sm_86 come with PTX. */
    *out = (Gpu){.number = (uint16_t)value,
                 .vendor = BACKEND_CUDA,
                 .forms = capability.count == 2 ? FORM_BINARY : FORM_ALL};
    if (*rest == 'a' || *rest == 'f')
        out->suffix = (uint8_t)*rest++;
    if (text_equal(rest, "+ptx"))
        out->forms = FORM_ALL;
    else if (text_equal(rest, "-real"))
        out->forms = FORM_BINARY;
    else if (text_equal(rest, "-virtual") || text_starts(prefix.text, "compute"))
        out->forms = FORM_PTX;
    return (!*rest || text_among(rest, "+ptx -real -virtual")) &&
           (!*prefix.text || text_among(prefix.text, "sm sm_ sm- compute_"));
}

bool gpu_parse(const char *text, Gpu *out, Error *error) {
    Label lower = label_lower(text);
    return (text_starts(lower.text, "gfx") ? parse_amd(lower.text + 3, out)
                                           : parse_nvidia(lower.text, out)) ||
           FAIL(error, ERROR_INVALID, "'%s' is not a GPU target; write it like 8.6, 86, sm_86, 90a or gfx90a",
                text);
}

Label gpu_name(Gpu gpu) {
    if (gpu.vendor == BACKEND_CUDA)
        return label("%u%s", gpu.number, (char[]){(char)gpu.suffix, '\0'});
    Label processor = label("%x", gpu.number);
    if (gpu.suffix && (gpu.number & 0xff) == WHOLE_MAJOR)
        processor = label("%d-generic", gpu.number >> 8);
    else if (gpu.suffix)
        processor = label("%d-%d-generic", gpu.number >> 8, gpu.number & 0xff);
    return label("gfx%s%s%s", processor.text, (const char *[]){"", ":sramecc-", ":sramecc+"}[gpu.sramecc],
                 (const char *[]){"", ":xnack-", ":xnack+"}[gpu.xnack]);
}

Label gpu_title(Gpu gpu) {
    return label("%s%s", gpu.vendor == BACKEND_CUDA ? "sm_" : "", gpu_name(gpu).text);
}

Label gpu_cmake_name(Gpu gpu) {
    const char *form = gpu.forms == FORM_BINARY ? "-real" : "-virtual";
    return label("%s%s", gpu_name(gpu).text, gpu.vendor == BACKEND_CUDA && gpu.forms != FORM_ALL ? form : "");
}

static uint64_t sort_key(Gpu gpu) {
    return (uint64_t)gpu.vendor << 40 | (uint64_t)gpu.number << 24 | (uint64_t)gpu.suffix << 16 |
           (uint64_t)gpu.sramecc << 8 | gpu.xnack;
}

bool gpu_same_target(Gpu a, Gpu b) {
    return sort_key(a) == sort_key(b);
}

static bool is_tegra(unsigned number) {
    return number == 53 || number == 62 || number == 72 || number == 87 || number == 101 || number == 110;
}

static bool nvidia_serves(Gpu target, int form, Gpu gpu) {
    if (target.number == gpu.number)
        return true;
    if (target.suffix == 'a' || target.number > gpu.number)
        return false;
    if (form == FORM_PTX && !target.suffix)
        return true;
    return target.number / 10 == gpu.number / 10 && !is_tegra(target.number) && !is_tegra(gpu.number);
}

static bool generic_target_lists(Gpu target, Gpu gpu) {
    static const struct {
        uint16_t target;
        const char *members;
    } generics[] = {
        {0x09ff, "900 902 904 906 909 90c"},
        {0x0904, "942 950"},
        {0x0a01, "1010 1011 1012 1013"},
        {0x0a03, "1030 1031 1032 1033 1034 1035 1036"},
        {0x0bff, "1100 1101 1102 1103 1150 1151 1152 1153"},
        {0x0cff, "1200 1201"},
    };
    for (size_t i = 0; i < COUNT(generics); i++)
        if (generics[i].target == target.number)
            return text_among(label("%x", gpu.number).text, generics[i].members);
    return false;
}

static bool features_agree(uint8_t a, uint8_t b) {
    return !a || !b || a == b;
}

bool gpu_serves(Gpu target, int form, Gpu gpu) {
    if (target.vendor != gpu.vendor || !(target.forms & form))
        return false;
    if (target.vendor == BACKEND_CUDA)
        return nvidia_serves(target, form, gpu);
    bool processor_fits = target.suffix == gpu.suffix ? target.number == gpu.number
                                                      : target.suffix && generic_target_lists(target, gpu);
    return processor_fits && features_agree(target.sramecc, gpu.sramecc) &&
           features_agree(target.xnack, gpu.xnack);
}

bool gpus_add(GpuList *list, Gpu gpu) {
    size_t at = 0;
    while (at < list->count && sort_key(list->items[at]) < sort_key(gpu))
        at++;
    if (at < list->count && gpu_same_target(list->items[at], gpu)) {
        list->items[at].forms |= gpu.forms;
        return true;
    }
    if (list->count == GPU_LIMIT)
        return false;
    memmove(list->items + at + 1, list->items + at, (list->count++ - at) * sizeof(Gpu));
    list->items[at] = gpu;
    return true;
}

static bool add_parsed(const char *text, uint8_t forms, GpuList *out, Error *error) {
    Gpu gpu;
    if (!gpu_parse(text, &gpu, error))
        return false;
    if (forms)
        gpu.forms = forms;
    return gpus_add(out, gpu) ||
           FAIL(error, ERROR_INVALID, "more than the limit of %d GPU targets", GPU_LIMIT);
}

bool gpus_parse(const char *text, GpuList *out, Error *error) {
    static const struct {
        const char *name, *targets;
    } generations[] = {{"pascal", "6.0;6.1+PTX"}, {"volta", "7.0+PTX"}, {"turing", "7.5+PTX"},
                       {"ampere", "8.0;8.6+PTX"}, {"ada", "8.9+PTX"},   {"hopper", "9.0+PTX"}};
    AUTO_STRINGS words = {0};
    strings_split(&words, text, ";, \n");
    EACH (word, words) {
        const char *targets = NULL;
        for (size_t i = 0; i < COUNT(generations); i++)
            if (text_equal(label_lower(*word).text, generations[i].name))
                targets = generations[i].targets;
        if (!(targets ? gpus_parse(targets, out, error) : add_parsed(*word, 0, out, error)))
            return false;
    }
    return true;
}

bool gpus_from_json(const json_t *array, uint8_t forms, GpuList *out, Error *error) {
    if (array && !json_is_array(array) && !json_is_null(array))
        return FAIL(error, ERROR_INVALID, "GPU targets must be a list, like [\"80\", \"90\"]");
    JSON_EACH (item, array)
        if (!add_parsed(json_as_text(item), forms, out, error))
            return false;
    return true;
}

bool gpus_serve(const GpuList *targets, int form, Gpu gpu) {
    for (size_t i = 0; i < targets->count; i++)
        if (gpu_serves(targets->items[i], form, gpu))
            return true;
    return false;
}

bool gpus_equal(const GpuList *a, const GpuList *b) {
    return a->count == b->count && !memcmp(a->items, b->items, a->count * sizeof(Gpu));
}

GpuList gpus_select(const GpuList *list, Backend vendor, int forms) {
    GpuList selected = {0};
    for (size_t i = 0; i < list->count; i++) {
        Gpu gpu = list->items[i];
        gpu.forms &= (uint8_t)forms;
        if (gpu.forms && (vendor == BACKEND_ANY || gpu.vendor == vendor))
            selected.items[selected.count++] = gpu;
    }
    return selected;
}

Label gpus_join(const GpuList *list, Label (*name)(Gpu), const char *separator) {
    AUTO_BUFFER text = {0};
    for (size_t i = 0; i < list->count; i++)
        buffer_add_item(&text, separator, name(list->items[i]).text);
    return label("%s", buffer_text(&text));
}

json_t *gpus_to_json(const GpuList *list, Label (*name)(Gpu)) {
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, json_string(name(list->items[i]).text));
    return array;
}

Label gpus_describe(const GpuList *targets) {
    GpuList binaries = gpus_select(targets, BACKEND_ANY, FORM_BINARY),
            ptx = gpus_select(targets, BACKEND_ANY, FORM_PTX);
    if (!ptx.count)
        return binaries.count ? gpus_join(&binaries, gpu_title, ", ") : label("no GPU code");
    return label("%s%sPTX %s", gpus_join(&binaries, gpu_title, ", ").text, binaries.count ? ", " : "",
                 gpus_join(&ptx, gpu_name, ", ").text);
}
