// SPDX-License-Identifier: GPL-2.0
/* What the metrics of a run and those of the monitor have in common. */
#include "model/metrics.h"
#include "output/exposition.h"

void print_family(FILE *out, const char *prefix, const char *name, const char *type,
		  const char *help)
{
	fprintf(out, "# HELP %s%s %s\n# TYPE %s%s %s\n", prefix, name, help, prefix, name, type);
}

void print_label(FILE *out, const char *key, const char *text)
{
	fprintf(out, ",%s=\"", key);
	for (; text && *text; text++)
		fprintf(out, *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
	fputc('"', out);
}

void end_with_count(FILE *out, uint64_t count)
{
	fprintf(out, "} %" PRIu64 "\n", count);
}

void end_with_seconds(FILE *out, uint64_t ns)
{
	fprintf(out, "} %" PRIu64 ".%09" PRIu64 "\n", ns / NS_PER_SEC, ns % NS_PER_SEC);
}

void print_interruptions(FILE *out, const char *prefix, const struct results *results)
{
	print_family(out, prefix, "interruptions_total", "counter",
		     "What ran; IPIs are among the IRQs too.");
	for (size_t i = 0; i < results->nr_cpus; i++) {
		for (enum counter counter = 0; counter < COUNTERS; counter++) {
			if (results->unknown & BIT(counter))
				continue;
			fprintf(out, "%sinterruptions_total{cpu=\"%d\"", prefix,
				results->cpus[i].cpu);
			print_label(out, "kind", counter_name(counter));
			end_with_count(out, results->cpus[i].count[counter]);
		}
	}
}
