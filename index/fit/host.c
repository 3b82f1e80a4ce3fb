#include "index/fit/host.h"

#include "index/key/cuda_table.h"

static bool set_version(Version *out, const char *field, const char *value, const char *example,
                        Error *error) {
    Label lower = label_lower(value);
    const char *number = lower.text + strspn(lower.text, "glibcxr_");
    return version_parse(number, out) ||
           FAIL(error, ERROR_INVALID, "'%s' is not a %s version; write it like %s", value, field, example);
}

static bool set_driver(Host *host, const char *value, Error *error) {
    if (!set_version(&host->driver, "driver", value, "550.54.14, or 12.4 for a CUDA level", error))
        return false;
    if (host->driver.part[0] < 100)
        host->driver = cuda_driver_of_level(host->driver);
    return true;
}

static void clear_field(Host *host, const char *field) {
    if (text_equal(field, "os"))
        host->os[0] = '\0';
    if (text_equal(field, "cpu"))
        host->cpu[0] = '\0';
    if (text_equal(field, "toolkit"))
        host->toolkit = (Version){0};
    if (text_equal(field, "driver"))
        host->driver = (Version){0};
    if (text_equal(field, "glibc"))
        host->glibc = (Version){0};
    if (text_equal(field, "glibcxx"))
        host->glibcxx = (Version){0};
    if (text_equal(field, "gpu"))
        host->gpus = (GpuList){0};
}

bool host_set(Host *host, const char *field, const char *value, Error *error) {
    if (text_equal(field, "backend"))
        return backend_parse(value, &host->backend, error);
    clear_field(host, field);
    if (text_among(label_lower(value).text, "any unknown none"))
        return true;
    if (text_equal(field, "os"))
        return os_parse(value, host->os, error);
    if (text_equal(field, "cpu"))
        return cpu_parse(value, host->cpu, error);
    if (text_equal(field, "toolkit"))
        return toolkit_parse(value, &host->toolkit, error);
    if (text_equal(field, "driver"))
        return set_driver(host, value, error);
    if (text_equal(field, "glibc"))
        return set_version(&host->glibc, field, value, "2.35", error);
    if (text_equal(field, "glibcxx"))
        return set_version(&host->glibcxx, field, value, "3.4.30", error);
    return gpus_parse(value, &host->gpus, error);
}

bool host_apply(Host *host, const json_t *fields, Error *error) {
    const char *field;
    json_t *value;
    json_object_foreach ((json_t *)fields, field, value) {
        if (!text_among(field, HOST_FIELDS) || json_is_null(value))
            continue;
        if (!json_is_string(value))
            return FAIL(error, ERROR_INVALID, "%s must be a single value", field);
        if (*json_as_text(value) && !host_set(host, field, json_as_text(value), error))
            return false;
    }
    return true;
}

static Label device_name(Gpu gpu) {
    return gpu.vendor == BACKEND_CUDA ? label("%d.%d", gpu.number / 10, gpu.number % 10) : gpu_name(gpu);
}

static void write_texts(const Host *host, json_t *object) {
    const char *fields[][2] = {{"os", host->os},
                               {"cpu", host->cpu},
                               {"backend", backend_name(host->backend)},
                               {"toolkit", host->toolkit.text},
                               {"driver", host->driver.text},
                               {"glibc", host->glibc.text},
                               {"glibcxx", host->glibcxx.text}};
    for (size_t i = 0; i < COUNT(fields); i++)
        json_object_set_new(object, fields[i][0], json_of_text_or_null(fields[i][1]));
}

json_t *host_to_json(const Host *host) {
    json_t *object = json_object();
    write_texts(host, object);
    json_object_set_new(object, "gpus", gpus_to_json(&host->gpus, device_name));
    return object;
}

void host_to_query(const Host *host, json_t *query) {
    write_texts(host, query);
    json_set_text(query, "gpu", gpus_join(&host->gpus, gpu_name, ",").text);
}

Backend host_implied_backend(const Host *host) {
    if (host->toolkit.count)
        return backend_of_toolkit(host->toolkit);
    return host->gpus.count ? host->gpus.items[0].vendor : BACKEND_UNKNOWN;
}

Label host_describe(const Host *host) {
    AUTO_BUFFER text = {0};
    buffer_add(&text, backend_title(host->backend, host->toolkit).text);
    if (*host->os)
        buffer_add_item(&text, ", ", host->os);
    if (*host->cpu)
        buffer_add_item(&text, ", ", host->cpu);
    if (host->gpus.count)
        buffer_add_item(&text, ", ", gpus_join(&host->gpus, gpu_title, " ").text);
    if (host->driver.count)
        buffer_printf(&text, ", driver %s", host->driver.text);
    return label("%s", text.data);
}
