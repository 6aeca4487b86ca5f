/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_SAVE_H
#define RTLA_SAVE_H

#include "json/build.h"
#include "report/changes.h"
#include "report/fleet.h"

/* @changes may be NULL. */
json_t *report_json(const struct report *report, const struct changes *changes);
json_t *fleet_json(const struct fleet *fleet);

#endif /* RTLA_SAVE_H */
