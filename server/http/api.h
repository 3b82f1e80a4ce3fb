/* The handlers of the JSON API, by the file that holds them. */
#pragma once

#include "server/http/exchange.h"

/* api_artifacts.c */
bool api_resolve(Exchange *exchange, Error *error);
bool api_explain(Exchange *exchange, Error *error);
bool api_list(Exchange *exchange, Error *error);
bool api_artifact(Exchange *exchange, Error *error);
bool api_packages(Exchange *exchange, Error *error);
bool api_blob(Exchange *exchange, Error *error);
bool api_yank(Exchange *exchange, Error *error);

/* api_uploads.c */
bool api_admit_upload(Exchange *exchange, Error *error);
bool api_upload(Exchange *exchange, Error *error);
bool api_parts(Exchange *exchange, Error *error);
bool api_build(Exchange *exchange, Error *error);
bool api_lease(Exchange *exchange, Error *error);

/* api_releases.c */
bool api_releases(Exchange *exchange, Error *error);
bool api_release(Exchange *exchange, Error *error);
bool api_create_release(Exchange *exchange, Error *error);
bool api_roll_back(Exchange *exchange, Error *error);
bool api_pin(Exchange *exchange, Error *error);
bool api_download(Exchange *exchange, Error *error);
bool api_runs(Exchange *exchange, Error *error);
bool api_run(Exchange *exchange, Error *error);
bool api_set_cell(Exchange *exchange, Error *error);
bool api_log(Exchange *exchange, Error *error);
bool api_set_log(Exchange *exchange, Error *error);

/* api_admin.c */
bool api_keys(Exchange *exchange, Error *error);
bool api_tokens(Exchange *exchange, Error *error);
bool api_create_token(Exchange *exchange, Error *error);
bool api_revoke_token(Exchange *exchange, Error *error);
bool api_clean_up(Exchange *exchange, Error *error);
bool api_scrub(Exchange *exchange, Error *error);
bool api_health(Exchange *exchange, Error *error);
bool api_metrics(Exchange *exchange, Error *error);
