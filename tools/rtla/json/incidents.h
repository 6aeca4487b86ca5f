/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_JSON_INCIDENTS_H
#define RTLA_JSON_INCIDENTS_H

#include "json/get.h"

/* The worst incidents, saved and read back. @incidents may be NULL. */
json_t *incidents_json(const struct incident_list *incidents);

/* One alone. The caller frees the record, even after a fault. */
void put_incident(json_t *object, const struct incident_record *record);
struct incident_record get_incident(struct decoder *decoder, const json_t *object);

/* Reads those of the CPUs in the report. Returns false if the result has no list. */
bool get_incidents(struct decoder *decoder, const json_t *document,
		   struct incident_list *incidents);

#endif /* RTLA_JSON_INCIDENTS_H */
