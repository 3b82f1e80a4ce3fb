#include "server/http/routes.h"

#include "index/fit/request.h"
#include "server/http/api.h"
#include "server/model/ingest.h"
#include "server/web/pages.h"

#define PAGE (ROUTE_PAGE | ROUTE_ALL_PACKAGES)

/* clang-format off */
const Route routes[] = {
    {"GET", "/v1/resolve", ROLE_READ, api_resolve, REQUEST_PARAMETERS " release", .flags = ROUTE_UPSTREAM},
    {"GET", "/v1/explain", ROLE_READ, api_explain, REQUEST_PARAMETERS " release", .flags = ROUTE_UPSTREAM},
    {"GET", "/v1/blobs/sha256/{hex}", ROLE_READ, api_blob, .parameters = NULL},
    {"GET", "/v1/artifacts", ROLE_READ, api_list, "name version os cpu backend toolkit state limit cursor", .flags = ROUTE_UPSTREAM},
    {"GET", "/v1/artifacts/{id}", ROLE_READ, api_artifact, "", .flags = ROUTE_UPSTREAM},
    {"PUT", "/v1/artifacts/{id}", ROLE_WRITE, api_upload, UPLOAD_PARAMETERS, .body = BODY_FILE, .admit = api_admit_upload},
    {"PUT", "/v1/artifacts/{id}/yanked", ROLE_WRITE, api_yank, .parameters = ""},
    {"DELETE", "/v1/artifacts/{id}/yanked", ROLE_WRITE, api_yank, .parameters = ""},
    {"GET", "/v1/packages", ROLE_READ, api_packages, "cursor", .flags = ROUTE_UPSTREAM},
    {"GET", "/v1/uploads/{hex}", ROLE_WRITE, api_parts, .parameters = ""},
    {"PUT", "/v1/uploads/{hex}", ROLE_WRITE, api_parts, "offset", .body = BODY_FILE},
    {"GET", "/v1/builds/{name}/{fingerprint}", ROLE_READ, api_build, .parameters = ""},
    {"GET", "/v1/leases/{name}/{key}", ROLE_READ, api_lease, .parameters = ""},
    {"PUT", "/v1/leases/{name}/{key}", ROLE_WRITE, api_lease, .parameters = "holder owner renew"},
    {"DELETE", "/v1/leases/{name}/{key}", ROLE_WRITE, api_lease, .parameters = "holder"},

    {"GET", "/v1/releases", ROLE_READ, api_releases, "limit cursor", .flags = ROUTE_UPSTREAM},
    {"POST", "/v1/releases", ROLE_WRITE, api_create_release, "", ROUTE_ALL_PACKAGES, .body = BODY_JSON},
    {"GET", "/v1/releases/{tag}", ROLE_READ, api_release, "", .flags = ROUTE_UPSTREAM},
    {"POST", "/v1/rollback", ROLE_WRITE, api_roll_back, "to", .flags = ROUTE_ALL_PACKAGES},
    {"PUT", "/v1/releases/{tag}/pinned", ROLE_ADMIN, api_pin, .parameters = ""},
    {"DELETE", "/v1/releases/{tag}/pinned", ROLE_ADMIN, api_pin, .parameters = ""},
    {"GET", "/releases/latest/download/{file}", ROLE_READ, api_download, .parameters = NULL},
    {"GET", "/releases/download/{tag}/{file}", ROLE_READ, api_download, .parameters = NULL},

    {"GET", "/v1/runs", ROLE_READ, api_runs, "limit cursor", .flags = ROUTE_ALL_PACKAGES},
    {"GET", "/v1/runs/{run}", ROLE_READ, api_run, "", .flags = ROUTE_ALL_PACKAGES},
    {"PUT", "/v1/runs/{run}", ROLE_WRITE, api_run, "", ROUTE_ALL_PACKAGES, .body = BODY_JSON},
    {"PUT", "/v1/runs/{run}/cells/{file}", ROLE_WRITE, api_set_cell, "", ROUTE_ALL_PACKAGES, .body = BODY_JSON},
    {"GET", "/v1/runs/{run}/logs/{file}", ROLE_READ, api_log, NULL, .flags = ROUTE_ALL_PACKAGES},
    {"PUT", "/v1/runs/{run}/logs/{file}", ROLE_WRITE, api_set_log, "", ROUTE_ALL_PACKAGES, .body = BODY_LOG},

    {"GET", "/v1/keys", ROLE_READ, api_keys, "", .flags = ROUTE_UPSTREAM},
    {"GET", "/v1/tokens", ROLE_ADMIN, api_tokens, "", .flags = ROUTE_LOCAL},
    {"POST", "/v1/tokens", ROLE_ADMIN, api_create_token, "", ROUTE_LOCAL, .body = BODY_JSON},
    {"DELETE", "/v1/tokens/{name}", ROLE_ADMIN, api_revoke_token, "", .flags = ROUTE_LOCAL},
    {"POST", "/v1/gc", ROLE_ADMIN, api_clean_up, "dry_run", .flags = ROUTE_LOCAL},
    {"POST", "/v1/scrub", ROLE_ADMIN, api_scrub, "", .flags = ROUTE_LOCAL},
    {"GET", "/healthz", ROLE_NONE, api_health, .parameters = NULL},
    {"GET", "/metrics", ROLE_READ, api_metrics, NULL, .flags = ROUTE_ALL_PACKAGES},

    {"GET", "/", ROLE_READ, page_home, NULL, .flags = PAGE},
    {"GET", "/packages/{name}", ROLE_READ, page_package, NULL, .flags = PAGE},
    {"GET", "/artifacts/{id}", ROLE_READ, page_artifact, NULL, .flags = PAGE},
    {"GET", "/releases", ROLE_READ, page_releases, NULL, .flags = PAGE},
    {"GET", "/releases/{tag}", ROLE_READ, page_release, NULL, .flags = PAGE},
    {"GET", "/runs", ROLE_READ, page_runs, NULL, .flags = PAGE},
    {"GET", "/runs/{run}", ROLE_READ, page_run, NULL, .flags = PAGE},
    {0},
};
/* clang-format on */
