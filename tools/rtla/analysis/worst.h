/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_WORST_H
#define RTLA_WORST_H

#include "model/record.h"

/* The longest incidents so far. Set the first two members, and leave the rest as zeros. */
struct worst {
	size_t limit;
	bool guest_only;	/* leave out what the host took */
	struct incident_list incidents;	/* up to twice the limit, until they are ranked */
	uint64_t shortest_ns;	/* that is sure to stay */
};

/* Returns its record if @incident is kept. That is valid until the next call. */
struct incident_record *worst_add(struct worst *worst, const struct incident *incident);

/* Would an incident of this length be kept? */
static inline bool worst_wants(const struct worst *worst, uint64_t duration_ns)
{
	return worst->limit && duration_ns > worst->shortest_ns;
}

/* Keep @record, which it takes over. The result is as for worst_add(). */
struct incident_record *worst_keep(struct worst *worst, const struct incident_record *record);

/* Put the longest first, and drop those beyond the limit. This may be done at any time. */
void worst_rank(struct worst *worst);

#endif /* RTLA_WORST_H */
