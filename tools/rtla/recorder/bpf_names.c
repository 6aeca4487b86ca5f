// SPDX-License-Identifier: GPL-2.0
/* The names of functions and cgroups in the probes' records. */
#include <bpf/bpf.h>
#include <string.h>

#include "recorder/bpf_names.h"
#include "recorder/tokens.h"

/* A new entry replaces the one in its place. */
#define KNOWN_FUNCTIONS		2039
#define KNOWN_IDENTITIES	509

struct known_function {
	uint64_t address;
	uint64_t round;		/* in which it was named; 0 if it is in no module, and stays */
	char name[NAME_SIZE];
};

struct known_identity {
	uint64_t generation;	/* of the store */
	uint64_t cgroup;
	struct lineage lineage;
	const struct identity *identity;
};

bool bpf_names_open(struct bpf_names *names)
{
	names->functions = xalloc(KNOWN_FUNCTIONS, sizeof(*names->functions));
	names->identities = xalloc(KNOWN_IDENTITIES, sizeof(*names->identities));
	names->round = 1;
	if (names->probes->support.names_addresses)
		return true;
	if (!symbols_are_visible())
		return false;
	/* The first look-up reads all the symbols, which must not hold up a run. */
	symbols_find(&names->symbols, 0);
	return true;
}

void bpf_names_close(struct bpf_names *names)
{
	symbols_free(&names->symbols);
	free(names->functions);
	free(names->identities);
}

void bpf_names_refresh(struct bpf_names *names)
{
	names->round++;
	names->symbols.checked = false;
}

static const char *look_up(struct bpf_names *names, uint64_t address)
{
	const struct probes *probes = names->probes;

	if (address == PROBE_WAKE_UP_FUNCTION)
		return "sched_ttwu_pending";
	if (probes->support.names_addresses)
		return probes_run(probes, "name_address", -1, address) ? "" :
		       probes->control->symbol;
	return (names->symbols.count ? symbols_find(&names->symbols, address) : NULL) ?: "";
}

const char *bpf_names_function(struct bpf_names *names, uint64_t address)
{
	struct known_function *known = &names->functions[address % KNOWN_FUNCTIONS];

	if (!address)
		return "";
	if (known->address != address || (known->round && known->round != names->round)) {
		symbol_copy(known->name, look_up(names, address));
		known->address = address;
		known->round = !*known->name || strchr(known->name, '[') ? names->round : 0;
	}
	return known->name;
}

/* NULL if the map no longer has it. A path that was too long for the probe starts with dots. */
static char *cgroup_path(const struct bpf_names *names, uint64_t key)
{
	struct probe_cgroup_path saved;
	char *path;

	if (!key || bpf_map_lookup_elem(probes_map_fd(names->probes, "cgroup_paths"), &key, &saved))
		return NULL;
	path = xformat("%s", saved.length ? "" : "/");
	for (size_t at = 0; at < saved.length; at += strlen(saved.names + at) + 1) {
		AUTO_FREE char *below = path;

		path = xformat("/%s%s", saved.names + at, below);
	}
	if (!saved.complete) {
		AUTO_FREE char *below = path;

		path = xformat("...%s", below);
	}
	return path;
}

const struct identity *bpf_names_identity(struct bpf_names *names,
					  const struct probe_record *record)
{
	uint64_t hash = record->identity.cgroup, word;
	struct lineage lineage = { 0 };
	struct known_identity *known;
	AUTO_FREE char *path = NULL;

	comm_copy(lineage.program, record->identity.program, PROBE_COMM_SIZE);
	for (size_t i = 0; i < MAX_PARENTS && *record->identity.parents[i]; i++)
		comm_copy(lineage.parents[i], record->identity.parents[i], PROBE_COMM_SIZE);
	for (size_t at = 0; at + sizeof(word) <= sizeof(lineage); at += sizeof(word)) {
		memcpy(&word, (const char *)&lineage + at, sizeof(word));
		hash = hash * 31 + word;
	}

	known = &names->identities[hash % KNOWN_IDENTITIES];
	if (known->identity && known->generation == names->store->generation &&
	    known->cgroup == record->identity.cgroup &&
	    !memcmp(&known->lineage, &lineage, sizeof(lineage)))
		return known->identity;
	path = cgroup_path(names, record->identity.cgroup);
	*known = (struct known_identity) {
		names->store->generation, record->identity.cgroup, lineage,
		identity_intern(names->store, &lineage, path),
	};
	return known->identity;
}
