// SPDX-License-Identifier: GPL-2.0
/* Finding and loading osnoise_ipi.ko. */
#include <errno.h>
#include <libgen.h>
#include <libkmod.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "source/module.h"
#include "util/file.h"

#define MODULE_NAME	"osnoise_ipi"

/* One beside the program, as in a build directory, goes before an installed one. */
static struct kmod_module *find(struct kmod_ctx *kmod)
{
	AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
	AUTO_FREE char *path = program ? xformat("%s/" MODULE_NAME ".ko", dirname(program)) : NULL;
	struct kmod_module *module = NULL;
	struct kmod_list *list = NULL;

	if (path && !access(path, R_OK) && !kmod_module_new_from_path(kmod, path, &module))
		return module;

	if (!kmod_module_new_from_lookup(kmod, MODULE_NAME, &list) && list)
		module = kmod_module_get_module(list);
	kmod_module_unref_list(list);
	return module;
}

/* Lockdown, which Secure Boot turns on, refuses an unsigned module with a bare EPERM. */
static char *explain(int error, const char *path)
{
	if (error == EKEYREJECTED || error == ENOKEY ||
	    (error == EPERM && (file_has("/sys/kernel/security/lockdown", "[integrity]") ||
				file_has("/sys/kernel/security/lockdown", "[confidentiality]"))))
		return xformat(
			"Secure Boot or lockdown lets the kernel load only modules signed with a key that it trusts. Enrol the key that signed it (with DKMS: mokutil --import /var/lib/dkms/mok.pub) and reboot");
	if (error == EPERM)
		return xformat(
			"the kernel refuses to load it, as it does under Secure Boot, lockdown or kernel.modules_disabled, and in a container. Sign it with an enrolled key, or load it on the host");
	if (error == ENOEXEC)
		return xformat("%s was built for another kernel", path);
	return xformat("loading %s failed: %s; see dmesg", path, strerror(error));
}

static struct obstacle not_installed(void)
{
	struct utsname machine;

	uname(&machine);
	return (struct obstacle) { xformat(
		"it is not installed for Linux %s (see osnoise-ipi-dkms, or \"make module\")",
		machine.release) };
}

struct obstacle module_obstacle(bool prepare)
{
	struct obstacle obstacle = root_obstacle();
	struct kmod_module *module;
	struct kmod_ctx *kmod;
	bool diverted;
	int err = 0;

	if (obstacle.why || !access(MODULE_DIR "/owner", F_OK))
		return obstacle;

	kmod = kmod_new(NULL, NULL);
	if (!kmod)
		return not_installed();
	kmod_set_log_priority(kmod, 0);

	module = find(kmod);
	diverted = module && kmod_module_get_install_commands(module);
	if (module && !diverted && prepare)
		err = kmod_module_probe_insert_module(module, KMOD_PROBE_APPLY_BLACKLIST, NULL,
						      NULL, NULL, NULL);
	if (!module)
		obstacle = not_installed();
	else if (diverted)
		obstacle.why = xformat("an install rule in modprobe.d takes its place");
	else if (err > 0)
		obstacle.why = xformat("it is blacklisted in modprobe.d");
	else if (err)
		obstacle = (struct obstacle) { explain(-err, kmod_module_get_path(module)), true };

	kmod_module_unref(module);
	kmod_unref(kmod);
	return obstacle;
}
