/* The web pages. Each is one reply, with no request to any other site. */
#pragma once

#include "server/http/exchange.h"

bool page_home(Exchange *exchange, Error *error);
bool page_package(Exchange *exchange, Error *error);
bool page_artifact(Exchange *exchange, Error *error);
bool page_releases(Exchange *exchange, Error *error);
bool page_release(Exchange *exchange, Error *error);
bool page_runs(Exchange *exchange, Error *error);
bool page_run(Exchange *exchange, Error *error);
void page_error(Exchange *exchange, const Error *error);
