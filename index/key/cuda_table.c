#include "index/key/cuda_table.h"

/* Toolkits are numbered major * 100 + minor. */
static const struct Release {
    unsigned toolkit;
    const char *driver, *floor, *ptx;
} releases[] = {
    {1000, "410.48", "410.48", "6.3"},
    {1001, "418.39", "418.39", "6.4"},
    {1002, "440.33", "440.33", "6.5"},
    {1100, "450.51.05", "450.51.05", "7.0"},
    {1101, "455.23", "450.80.02", "7.1"},
    {1102, "460.27.03", "450.80.02", "7.2"},
    {1103, "465.19.01", "450.80.02", "7.3"},
    {1104, "470.42.01", "450.80.02", "7.4"},
    {1105, "495.29.05", "450.80.02", "7.5"},
    {1106, "510.39.01", "450.80.02", "7.6"},
    {1107, "515.43.04", "450.80.02", "7.7"},
    {1108, "520.61.05", "450.80.02", "7.8"},
    {1200, "525.60.13", "525.60.13", "8.0"},
    {1201, "530.30.02", "525.60.13", "8.1"},
    {1202, "535.54.03", "525.60.13", "8.2"},
    {1203, "545.23.06", "525.60.13", "8.3"},
    {1204, "550.54.14", "525.60.13", "8.4"},
    {1205, "555.42.02", "525.60.13", "8.5"},
    {1206, "560.28.03", "525.60.13", "8.5"},
    {1207, "565", "525.60.13", "8.6"},
    {1208, "570.26", "525.60.13", "8.7"},
    {1209, "575.51.03", "525.60.13", "8.8"},
    {1300, "580.65.06", "580", "9.0"},
    {1301, "590.44.01", "580", "9.1"},
    {1302, "595.45.04", "580", "9.2"},
    {1303, "610", "580", "9.3"},
    {1304, "615", "580", "9.4"},
};

enum { CURRENT = 9999 };

static const struct {
    const char *targets;
    unsigned first, last;
} lifetimes[] = {
    {"30 32", 0, 1002},
    {"35 37", 0, 1108},
    {"50 52 53 60 61 62 70 72", 0, 1209},
    {"75", 1000, CURRENT},
    {"80", 1100, CURRENT},
    {"86", 1101, CURRENT},
    {"87", 1104, CURRENT},
    {"89 90", 1108, CURRENT},
    {"90a", 1200, CURRENT},
    {"100 100a 120 120a", 1208, CURRENT},
    {"101 101a", 1208, 1209},
    {"101f", 1209, 1209},
    {"100f 120f 103 103a 103f 121 121a 121f", 1209, CURRENT},
    {"88 110 110a 110f", 1300, CURRENT},
    {"107 107a 107f", 1304, CURRENT},
};

static unsigned number_of(Version toolkit) {
    return toolkit.part[0] * 100 + (unsigned)least(toolkit.part[1], 99);
}

static Version toolkit_of(unsigned number) {
    return version_make(number / 100, number % 100);
}

/* The newest listed release that is not newer than `toolkit`. */
static const struct Release *release_of(Version toolkit) {
    for (size_t i = COUNT(releases); i--;)
        if (releases[i].toolkit <= number_of(toolkit))
            return &releases[i];
    return NULL;
}

Version cuda_ptx_driver_floor(Version toolkit) {
    const struct Release *release = release_of(toolkit);
    if (!release)
        return (Version){0};
    /* A toolkit that is not listed needs a later branch than the last one that is. */
    return version_of(
        label("%u", version_of(release->driver).part[0] + (release->toolkit < number_of(toolkit))).text);
}

Version cuda_driver_floor(Version toolkit) {
    const struct Release *release = release_of(toolkit);
    return release && release->toolkit / 100 == toolkit.part[0] ? version_of(release->floor)
                                                                : cuda_ptx_driver_floor(toolkit);
}

Version cuda_driver_of_level(Version level) {
    const struct Release *release = release_of(level);
    if (!release)
        return version_of("396"); /* the branch before CUDA 10's */
    return release->toolkit == number_of(level) ? version_of(release->driver) : cuda_ptx_driver_floor(level);
}

bool cuda_toolkits_of_ptx(Version isa, Version *oldest, Version *newest) {
    bool found = false;
    for (size_t i = 0; i < COUNT(releases); i++) {
        if (!text_equal(releases[i].ptx, isa.text))
            continue;
        *newest = toolkit_of(releases[i].toolkit);
        if (!found)
            *oldest = *newest;
        found = true;
    }
    return found;
}

bool cuda_can_build(Version toolkit, Gpu target, Error *error) {
    Label name = gpu_name(target);
    unsigned number = number_of(toolkit);
    for (size_t i = 0; i < COUNT(lifetimes); i++) {
        if (!text_among(name.text, lifetimes[i].targets))
            continue;
        bool too_old = number < lifetimes[i].first;
        return (!too_old && number <= lifetimes[i].last) ||
               FAIL(error, ERROR_INVALID, "CUDA %s cannot build for sm_%s; use CUDA %s or %s", toolkit.text,
                    name.text, toolkit_of(too_old ? lifetimes[i].first : lifetimes[i].last).text,
                    too_old ? "newer" : "older");
    }
    return number > releases[COUNT(releases) - 1].toolkit ||
           FAIL(error, ERROR_INVALID, "CUDA %s has no target sm_%s; check --gpu", toolkit.text, name.text);
}

GpuList cuda_broad_targets(Version toolkit) {
    static const uint16_t candidates[] = {35, 50, 60, 70, 75, 80, 86, 89, 90, 100, 120};
    GpuList targets = {0};
    Error ignored;
    for (size_t i = 0; i < COUNT(candidates); i++) {
        Gpu target = {.number = candidates[i], .vendor = BACKEND_CUDA, .forms = FORM_BINARY};
        if (cuda_can_build(toolkit, target, &ignored))
            gpus_add(&targets, target);
    }
    if (targets.count)
        targets.items[targets.count - 1].forms = FORM_ALL;
    return targets;
}
