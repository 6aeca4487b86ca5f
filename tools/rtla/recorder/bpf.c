// SPDX-License-Identifier: GPL-2.0
/*
 * The recorders that need only BPF. For --source bpf, the sampler has attached probes that record
 * everything. For edges there is no sampler, so the probes are the recorder's own.
 */
#include "recorder/bpf_events.h"

struct bpf_recorder {
	struct recorder recorder;
	struct bpf_events events;
	struct probes own;
};

static struct bpf_events *events_of(struct recorder *recorder)
{
	return &((struct bpf_recorder *)recorder)->events;
}

static bool bpf_usable(const struct recorder_request *request)
{
	return request->probes;
}

static void bpf_close(struct recorder *recorder)
{
	bpf_events_close(events_of(recorder));
	probes_close(&((struct bpf_recorder *)recorder)->own);
	free(recorder);
}

static struct recorder *bpf_open(const struct recorder_request *request)
{
	struct bpf_recorder *bpf = xalloc(1, sizeof(*bpf));

	bpf->recorder = (struct recorder) { &recorder_bpf, *request };
	if (!bpf_events_open(&bpf->events, &bpf->recorder, request->probes))
		return &bpf->recorder;
	bpf_close(&bpf->recorder);
	return NULL;
}

static void bpf_tend(struct recorder *recorder)
{
	if (events_of(recorder)->stacks)
		bpf_stacks_read(events_of(recorder)->stacks);
}

static int bpf_read(struct recorder *recorder)
{
	struct bpf_events *events = events_of(recorder);

	bpf_tend(recorder);
	bpf_events_read(events, UINT64_MAX);
	bpf_events_read_gaps(events, false);
	/* That was all there is, up to a moment ago. */
	return 0;
}

static void bpf_flush(struct recorder *recorder)
{
	bpf_events_read_gaps(events_of(recorder), true);
}

static uint64_t bpf_lost(struct recorder *recorder)
{
	return bpf_events_lost(events_of(recorder));
}

static void bpf_freeze(struct recorder *recorder)
{
	bpf_events_freeze(events_of(recorder), true);
}

static void bpf_restart(struct recorder *recorder)
{
	bpf_events_restart(events_of(recorder));
}

static void bpf_count_missed(struct recorder *recorder, struct results *results)
{
	bpf_events_count_missed(events_of(recorder), results);
}

const struct recorder_kind recorder_bpf = {
	"BPF", LIVE_ABILITIES & ~RECORDS_SWITCHES,
	bpf_usable, bpf_open, bpf_read, bpf_flush, bpf_lost, bpf_close,
	.freeze = bpf_freeze, .restart = bpf_restart, .tend = bpf_tend,
	.count_missed = bpf_count_missed,
};

static struct recorder *edges_open(const struct recorder_request *request)
{
	struct probes_request wanted = probes_for_recorder(request);
	AUTO_FREE char *obstacle = bpf_obstacle(true);
	struct bpf_recorder *bpf = xalloc(1, sizeof(*bpf));

	bpf->recorder = (struct recorder) { &recorder_bpf_edges, *request };
	wanted.edges = true;
	if (obstacle || probes_load(&bpf->own, &wanted) || probes_attach(&bpf->own))
		fail("cannot record with BPF: %s", obstacle ?: bpf->own.error);
	else if (!bpf_events_open(&bpf->events, &bpf->recorder, &bpf->own))
		return &bpf->recorder;
	bpf_close(&bpf->recorder);
	return NULL;
}

static bool edges_usable(const struct recorder_request *request)
{
	AUTO_FREE char *obstacle = bpf_obstacle(true);

	if (obstacle)
		debug("cannot record with BPF: %s", obstacle);
	return !obstacle;
}

/* With no totals in the kernel, an edge that it has skipped is as bad as one that was overwritten. */
static uint64_t edges_lost(struct recorder *recorder)
{
	return bpf_lost(recorder) + probes_missed(events_of(recorder)->probes, true);
}

static int edges_update_cpus(struct recorder *recorder)
{
	probes_set_cpus(&((struct bpf_recorder *)recorder)->own, recorder->request.cpus);
	return 0;
}

const struct recorder_kind recorder_bpf_edges = {
	"BPF", LIVE_ABILITIES | RECORDS_EDGES,
	edges_usable, edges_open, bpf_read, bpf_flush, edges_lost, bpf_close,
	.tend = bpf_tend, .count_missed = bpf_count_missed, .update_cpus = edges_update_cpus,
};
