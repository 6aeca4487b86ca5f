// SPDX-License-Identifier: GPL-2.0
/*
 * A libtraceevent plugin that prints the osnoise entry for trace-cmd report and
 * KernelShark. The entry's own format leaves out the runtime, without which the
 * noise means little. It also reads the standard tracer's entry.
 */
#include <event-parse.h>
#include <trace-seq.h>

int TEP_PLUGIN_LOADER(struct tep_handle *tep);
int TEP_PLUGIN_UNLOADER(struct tep_handle *tep);

static int print_entry(struct trace_seq *out, struct tep_record *record, struct tep_event *event,
		       void *unused)
{
	static const char * const fields[] = {
		"max_sample", "hw_count", "nmi_count", "irq_count", "softirq_count",
		"thread_count", "ipi_count", "ipi_sent",
	};
	unsigned long long runtime, noise, value;

	/* Anything but 0 falls back to the entry's own format. */
	if (tep_get_field_val(out, event, "runtime", record, &runtime, 0) ||
	    tep_get_field_val(out, event, "noise", record, &noise, 0) || !runtime ||
	    noise > runtime)
		return 1;

	value = (unsigned long long)((long double)(runtime - noise) * 10000000 / runtime);
	trace_seq_printf(out, "runtime=%llu noise=%llu available=%llu.%05llu%%", runtime, noise,
			 value / 100000, value % 100000);

	for (size_t i = 0; i < sizeof(fields) / sizeof(*fields); i++) {
		if (!tep_get_field_val(out, event, fields[i], record, &value, 0))
			trace_seq_printf(out, " %s=%llu", fields[i], value);
	}
	return 0;
}

int TEP_PLUGIN_LOADER(struct tep_handle *tep)
{
	tep_register_event_handler(tep, -1, "ftrace", "osnoise", print_entry, NULL);
	return 0;
}

int TEP_PLUGIN_UNLOADER(struct tep_handle *tep)
{
	tep_unregister_event_handler(tep, -1, "ftrace", "osnoise", print_entry, NULL);
	return 0;
}
