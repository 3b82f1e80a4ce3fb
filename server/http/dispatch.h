/* The life of a request: route it and check access, take its body, and run its handler. */
#pragma once

#include "server/http/exchange.h"

/* After a failure of either, `dispatch_refuse` makes the reply. */
bool dispatch_begin(Exchange *exchange, Error *error);
bool dispatch_receive(Exchange *exchange, Bytes piece, Error *error);
void dispatch_finish(Exchange *exchange);
void dispatch_refuse(Exchange *exchange, const Error *error);
