/* A Fit in words: what is wrong, and what to do about it. */
#pragma once

#include "index/fit/fit.h"

/* {"verdict", "reason", "message"}. The message is empty for a plain fit. */
json_t *explain_fit(const Profile *artifact, const Request *request, Fit fit);
Label explain_message(const Profile *artifact, const Request *request, Fit fit);
