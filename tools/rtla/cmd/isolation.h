/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_CMD_ISOLATION_H
#define RTLA_CMD_ISOLATION_H

#include "cmd/parser.h"
#include "isolation/remedies.h"

/* The options on which CPUs and remedies are meant, which the commands of rtla isolation share. */
void add_cpus_option(struct parser *parser, struct audit_request *request);
void add_remedy_options(struct parser *parser, struct audit_request *request);

#endif
