#include "index/fit/fit.h"

#include "index/key/cuda_table.h"

static bool backend_fits(const Profile *artifact, const Host *host) {
    if (artifact->backend == BACKEND_CPU)
        return true;
    if (backend_is_gpu(host->backend) && host->backend != artifact->backend)
        return false;
    for (size_t i = 0; i < host->gpus.count; i++)
        if (host->gpus.items[i].vendor == artifact->backend)
            return true;
    return !host->gpus.count;
}

static bool toolkit_fits(const Profile *artifact, Version host) {
    Version built = artifact->toolkit;
    if (!host.count || !built.count)
        return true;
    if (host.part[0] != built.part[0])
        return false;
    if (artifact->any_minor || host.count == 1 || built.count == 1)
        return true;
    bool before_minor_compatibility = artifact->backend == BACKEND_CUDA && built.part[0] <= 10;
    return before_minor_compatibility ? host.part[1] == built.part[1] : host.part[1] >= built.part[1];
}

Version fit_driver_floor(const Profile *artifact) {
    Version floor = cuda_driver_floor(artifact->toolkit);
    if (artifact->uses_zstd)
        version_raise(&floor, version_of("550"));
    return floor;
}

static Fit fit_device_code(const Profile *artifact, const Host *host) {
    Fit worst = {0};
    for (size_t i = 0; i < host->gpus.count && artifact->has_code; i++) {
        Gpu gpu = host->gpus.items[i];
        if (gpu.vendor != artifact->backend || gpus_serve(&artifact->targets, FORM_BINARY, gpu))
            continue;
        if (!gpus_serve(&artifact->targets, FORM_PTX, gpu))
            return (Fit){.reason = REASON_ARCH, .gpu = gpu};
        bool readable = !version_below(host->driver, cuda_ptx_driver_floor(artifact->toolkit));
        worst = (Fit){.reason = readable ? REASON_NONE : REASON_PTX_DRIVER, .jit = readable, .gpu = gpu};
    }
    return worst;
}

static Reason first_fault(const Profile *artifact, const Host *host) {
    if (*artifact->cpu && *host->cpu && !text_equal(artifact->cpu, host->cpu))
        return REASON_CPU;
    if (!backend_fits(artifact, host))
        return REASON_BACKEND;
    if (version_below(host->glibc, artifact->glibc))
        return REASON_GLIBC;
    if (version_below(host->glibcxx, artifact->glibcxx))
        return REASON_GLIBCXX;
    if (artifact->backend == BACKEND_CPU)
        return REASON_NONE;
    if (!toolkit_fits(artifact, host->toolkit))
        return REASON_TOOLKIT;
    return artifact->backend == BACKEND_CUDA && host->driver.count &&
                   version_below(host->driver, fit_driver_floor(artifact))
               ? REASON_DRIVER
               : REASON_NONE;
}

Fit fit_host(const Profile *artifact, const Host *host) {
    Reason reason = first_fault(artifact, host);
    return reason ? (Fit){.reason = reason} : fit_device_code(artifact, host);
}

bool fit_is_other_os(const Profile *artifact, const Host *host) {
    return *host->os && !text_equal(artifact->os, host->os);
}

bool fit_find_option_conflict(const Profile *artifact, const Request *request, Option *wanted) {
    Option recorded, named;
    for (size_t cursor = 0; options_next(&request->options, &cursor, wanted);)
        if (!options_get(&artifact->options, wanted->name, &recorded) ||
            !text_equal(recorded.value, wanted->value))
            return true;
    for (size_t cursor = 0; options_next(&request->defaults, &cursor, wanted);)
        if (!options_get(&request->options, wanted->name, &named) &&
            options_get(&artifact->options, wanted->name, &recorded) &&
            !text_equal(recorded.value, wanted->value))
            return true;
    return false;
}

static Reason first_mismatch(const Profile *artifact, const Request *request) {
    const Host *host = &request->host;
    Option option;
    if (host->backend != BACKEND_ANY && host->backend != artifact->backend)
        return REASON_BACKEND;
    if (!package_version_matches(request->version, artifact->version))
        return REASON_VERSION;
    if (*request->revision && (!text_equal(request->revision, artifact->revision) ||
                               !text_equal(request->recipe.text, artifact->recipe.text)))
        return REASON_SOURCE;
    if (fit_find_option_conflict(artifact, request, &option))
        return REASON_OPTIONS;
    /* Without the host's glibc, nothing shows that another OS's build would load. */
    if (fit_is_other_os(artifact, host) &&
        (request->same_os || request->exact || !host->glibc.count || *artifact->tie))
        return REASON_OS;
    bool names_toolkit = host->toolkit.count && backend_is_gpu(artifact->backend);
    return request->exact && names_toolkit && !version_same_minor(artifact->toolkit, host->toolkit)
               ? REASON_TOOLKIT
               : REASON_NONE;
}

Fit fit_request(const Profile *artifact, const Request *request) {
    Reason reason = first_mismatch(artifact, request);
    return reason ? (Fit){.reason = reason} : fit_host(artifact, &request->host);
}
