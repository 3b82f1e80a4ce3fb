#include "index/fit/request.h"

bool request_set_package(Request *request, const char *spec, Error *error) {
    size_t length = strcspn(spec, "@");
    return package_name_parse(label("%.*s", (int)length, spec).text, request->name, error) &&
           (!spec[length] || package_version_parse(spec + length + 1, request->version, error));
}

static bool is_on(const json_t *query, const char *name) {
    return text_among(json_text(query, name), "1 true yes");
}

bool request_from_query(const json_t *query, Request *out, Error *error) {
    const char *name = json_text(query, "name"), *version = json_text(query, "version");
    *out = (Request){.same_os = is_on(query, "same_os"),
                     .exact = is_on(query, "exact"),
                     .cpu_fallback = is_on(query, "cpu_fallback")};
    if (!*name)
        return FAIL(error, ERROR_INVALID, "name the package, as in ?name=nccl");
    if (!package_name_parse(name, out->name, error) ||
        (*version && !package_version_parse(version, out->version, error)) ||
        !host_apply(&out->host, query, error) ||
        !options_parse(&out->options, json_text(query, "option"), error) ||
        !options_parse(&out->defaults, json_text(query, "default"), error))
        return false;
    TEXT_SET(out->revision, json_text(query, "revision"));
    TEXT_SET(out->recipe.text, json_text(query, "recipe"));
    if (!out->host.backend)
        out->host.backend = host_implied_backend(&out->host);
    out->host.gpus = gpus_select(&out->host.gpus, out->host.backend, FORM_ALL);
    return true;
}

json_t *request_to_query(const Request *request) {
    json_t *query = json_pack("{ssssssssssss}", "name", request->name, "version", request->version, "option",
                              request->options.lines, "default", request->defaults.lines, "revision",
                              request->revision, "recipe", request->recipe.text);
    host_to_query(&request->host, query);
    if (request->same_os)
        json_set_text(query, "same_os", "1");
    if (request->exact)
        json_set_text(query, "exact", "1");
    if (request->cpu_fallback)
        json_set_text(query, "cpu_fallback", "1");
    return query;
}

bool request_settle_backend(Request *request, bool has_gpu_form, bool has_cpu_form, Error *error) {
    Host *host = &request->host;
    if (has_cpu_form && !has_gpu_form && (request->cpu_fallback || !host->backend)) {
        host->backend = BACKEND_CPU;
        host->toolkit = (Version){0};
    }
    return host->backend || !has_gpu_form ||
           FAIL(error, ERROR_INVALID,
                "no CUDA or ROCm toolkit and no GPU is known, so the backend of %s is not either; "
                "name one with --cuda VERSION, --rocm VERSION or --backend cpu (backend= in a URL)",
                request->name);
}

Label request_describe(const Request *request) {
    return label("%s%s%s for %s%s%s", request->name, *request->version ? "@" : "", request->version,
                 host_describe(&request->host).text, *request->options.lines ? ", " : "",
                 options_describe(&request->options).text);
}
