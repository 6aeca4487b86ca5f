// SPDX-License-Identifier: GPL-2.0
/*
 * Looking tracepoints up and attaching probes to them. Few tracepoints are exported,
 * and which exist depends on the configuration, so they are found by name.
 */
#include <linux/bits.h>
#include <linux/printk.h>
#include <linux/string.h>

#include "tracepoints.h"

#define MAX_TABLES	5

static struct osnoise_probe *tables[MAX_TABLES] __ro_after_init;
static unsigned int nr_tables __ro_after_init;

static void __init match_tracepoint(struct tracepoint *tracepoint, void *table)
{
	for (struct osnoise_probe *p = table; p->name; p++) {
		if (!strcmp(tracepoint->name, p->name))
			p->tracepoint = tracepoint;
	}
}

int __init osnoise_tracepoints_add(struct osnoise_probe *table)
{
	if (WARN_ON(nr_tables == MAX_TABLES))
		return -ENOSPC;

	for_each_kernel_tracepoint(match_tracepoint, table);
	for (struct osnoise_probe *p = table; p->name; p++) {
		if (p->required && !p->tracepoint) {
			pr_err("osnoise: cannot count without the tracepoint %s\n", p->name);
			return -EOPNOTSUPP;
		}
	}
	tables[nr_tables++] = table;
	return 0;
}

/* @name must be in one of the tables. */
bool __init osnoise_tracepoint_exists(const char *name)
{
	for (unsigned int i = 0; i < nr_tables; i++) {
		for (struct osnoise_probe *p = tables[i]; p->name; p++) {
			if (!strcmp(p->name, name))
				return p->tracepoint;
		}
	}
	return false;
}

/*
 * Leave out the probes of the rare interrupt @name, or with NULL leave none out.
 * Returns false if no such interrupt is known. Under osnoise_mutex, with none attached.
 */
bool osnoise_tracepoints_ignore(const char *name)
{
	bool known = false;

	for (unsigned int i = 0; i < nr_tables; i++) {
		for (struct osnoise_probe *p = tables[i]; p->name; p++) {
			if (p->rare && (!name || !strcasecmp(p->rare, name))) {
				p->ignored = name;
				known = true;
			}
		}
	}
	return known;
}

/*
 * Attach the probes whose BIT(use) is in @uses, and detach the rest. Only attaching
 * can fail. Under osnoise_mutex.
 */
int osnoise_tracepoints_attach(unsigned long uses)
{
	bool detached = false;
	int err = 0;

	for (unsigned int i = 0; i < nr_tables; i++) {
		for (struct osnoise_probe *p = tables[i]; p->name; p++) {
			bool wanted = p->tracepoint && !p->ignored && (uses & BIT(p->use));

			if (wanted && !p->attached && !err) {
				err = tracepoint_probe_register(p->tracepoint, p->func, p->data);
				WRITE_ONCE(p->attached, !err);
			} else if (!wanted && p->attached) {
				WRITE_ONCE(p->attached, false);
				tracepoint_probe_unregister(p->tracepoint, p->func, p->data);
				detached = true;
			}
		}
	}
	if (detached)
		tracepoint_synchronize_unregister();
	return err;
}
