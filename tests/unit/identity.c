// SPDX-License-Identifier: GPL-2.0
/*
 * Units from cgroup paths, and how culprits group by them. The paths are as each runtime makes
 * them.
 */
#include "unit.h"

#include "model/culprit.h"
#include "report/describe.h"

#define ID	"3f4e5d6c7b8a0123456789abcdef0123456789abcdef0123456789abcdef0123"
#define UID	"5b1c2d3e-aaaa-4bbb-8ccc-0123456789ab"
#define UID_	"5b1c2d3e_aaaa_4bbb_8ccc_0123456789ab"

static const struct identity *in(struct stacks *store, const char *cgroup)
{
	return identity_intern(store, &(struct lineage) { "sh", { "sh", "backupd" } }, cgroup);
}

TEST(a_cgroups_path_tells_its_unit)
{
	static const char * const paths[][2] = {
		{ "/system.slice/backup.service", "backup.service" },
		{ "/system.slice/systemd-udevd.service/udev", "systemd-udevd.service" },
		{ "/user.slice/user-1000.slice/user@1000.service/app.slice/a.service",
		  "a.service of user@1000.service" },
		{ "/user.slice/user-0.slice/session-4.scope", "session-4.scope" },
		{ "/system.slice/podman.service", "podman.service" },
		{ "/system.slice/docker-" ID ".scope", "container 3f4e5d6c7b8a" },
		{ "/docker/" ID, "container 3f4e5d6c7b8a" },
		{ "/machine.slice/libpod-" ID ".scope/container", "container 3f4e5d6c7b8a" },
		{ "/lxc.payload.web/system.slice/cron.service", "container web" },
		{ "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" UID_
		  ".slice/cri-containerd-" ID ".scope", "container 3f4e5d6c7b8a of pod " UID },
		{ "/kubepods/besteffort/pod" UID "/" ID, "container 3f4e5d6c7b8a of pod " UID },
		{ "/kubepods.slice/kubepods-pod" UID_ ".slice/crio-conmon-" ID ".scope",
		  "pod " UID },
		{ "/system.slice/slurmstepd.scope/job_42/step_0/user/task_0", "Slurm job 42" },
		{ "/slurm/uid_1000/job_7/step_batch", "Slurm job 7" },
		{ "/system.slice/slurmd.service", "slurmd.service" },
		{ "/lxc/101/ns/system.slice/cron.service", "container 101" },
		{ "/batch/job_7", "" },
		{ "/", "" },
	};
	struct stacks store = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		assert_string_equal(in(&store, paths[i][0])->unit, paths[i][1]);
	stacks_free(&store);
}

TEST(a_pattern_names_a_unit_an_id_or_a_cgroup)
{
	struct stacks store = { 0 };
	const struct identity *backup = in(&store, "/system.slice/backup.service");
	const struct identity *pod = in(&store, "/kubepods/pod" UID "/" ID);
	const struct identity *users = in(&store, "/user.slice/user@7.service/backup.service");

	assert_true(unit_matches(backup, "backup"));
	assert_true(unit_matches(backup, "Back*"));
	assert_true(unit_matches(backup, "/system.slice"));
	assert_true(unit_matches(pod, UID));
	assert_true(unit_matches(pod, "container * of pod 5b1c*"));
	assert_false(unit_matches(pod, "container*"));
	assert_false(unit_matches(pod, "pod*"));
	assert_false(unit_matches(pod, "3f*"));
	assert_true(unit_matches(users, "user@*"));
	assert_false(unit_matches(users, "backup"));
	assert_false(unit_matches(backup, "back"));
	assert_false(unit_matches(backup, "/system"));
	assert_false(unit_matches(NULL, "*"));
	assert_false(unit_matches(in(&store, NULL), "*"));
	stacks_free(&store);
}

TEST(an_identity_reads_as_a_phrase)
{
	struct stacks store = { 0 };
	AUTO_FREE char *script = identity_text("sh", in(&store, "/system.slice/backup.service"));
	AUTO_FREE char *thread = identity_text("worker", in(&store, "/plain"));

	assert_string_equal(script, "sh, from backupd, in backup.service");
	assert_string_equal(thread, "worker of sh, from backupd, in the cgroup /plain");
	assert_null(identity_text("sh", identity_intern(&store, &(struct lineage) { "sh" }, "/")));
	stacks_free(&store);
}

TEST(culprits_group_by_unit_and_one_with_an_unknown_member_claims_none)
{
	struct stacks store = { 0 };
	const struct identity *units[] = { in(&store, "/a.service"), in(&store, "/b.service") };
	struct blame blame = { 0 };

	for (pid_t pid = 1; pid <= 6; pid++)
		blame_add(&blame, &(struct origin) { { "sh", pid, .identity = units[pid % 2] } }, 1,
			  0);
	assert_int_equal(blame.nr_culprits, 2);
	assert_ptr_equal(blame.culprits[1].origin.task.identity, units[0]);

	blame_add(&blame, &(struct origin) { { "sh", 7 } }, 1, 0);
	assert_int_equal(blame.nr_culprits, 2);
	assert_int_equal(blame.culprits[1].count, 4);
	assert_null(blame.culprits[1].origin.task.identity);
	blame_free(&blame);
	stacks_free(&store);
}

TEST(what_allow_goes_by_is_summed_for_each_cgroup)
{
	struct stacks store = { 0 };
	struct blame blame = { 0 };

	blame_add_sender(&blame,
			 &(struct sender) { { "sh", 1, .identity = in(&store, "/a.scope/x") } });
	blame_add_sender(&blame,
			 &(struct sender) { { "sh", 2, .identity = in(&store, "/a.scope/y") } });
	assert_int_equal(blame.nr_senders, 2);
	blame_free(&blame);
	stacks_free(&store);
}
