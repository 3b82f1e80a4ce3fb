/* The "what fits my machine" form. */
#pragma once

#include "index/fit/request.h"
#include "server/web/html.h"

/* Writes the form. True if it was filled in without mistakes, and then `out` is the request for `package`. */
bool machine_form(Page *page, const char *package, Request *out);
/* The form's values as a query string. */
void machine_query(const Page *page, Buffer *out);
