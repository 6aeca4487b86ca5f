// SPDX-License-Identifier: GPL-2.0
/* Finding and loading osnoise_ipi.ko. */
#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <libkmod.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "machine/process.h"
#include "sampler/module_loader.h"
#include "util/file.h"

#define MODULE_NAME	"osnoise_ipi"
#define LOCKDOWN	"/sys/kernel/security/lockdown"

/* libkmod brings libcrypto, a quarter of the memory of a run, so it is opened only if it is needed. */
static void *libkmod;
#define KMOD(function)	((typeof(function) *)dlsym(libkmod, #function))

/* One beside the program, as in a build directory, goes before an installed one. */
static struct kmod_module *find(struct kmod_ctx *kmod)
{
	AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
	AUTO_FREE char *path = program ? xformat("%s/" MODULE_NAME ".ko", dirname(program)) : NULL;
	struct kmod_module *module = NULL;
	struct kmod_list *list = NULL;

	if (path && !access(path, R_OK) && !KMOD(kmod_module_new_from_path)(kmod, path, &module))
		return module;

	if (!KMOD(kmod_module_new_from_lookup)(kmod, MODULE_NAME, &list) && list)
		module = KMOD(kmod_module_get_module)(list);
	KMOD(kmod_module_unref_list)(list);
	return module;
}

/* securityfs may not be mounted, as in a container. */
static bool is_locked_down(void)
{
	return file_has(LOCKDOWN, "[integrity]") || file_has(LOCKDOWN, "[confidentiality]") ||
	       (access(LOCKDOWN, F_OK) && file_has("/proc/cmdline", "lockdown="));
}

/* A field of modinfo, or NULL. The caller frees it. */
static char *module_info(const struct kmod_module *module, const char *key)
{
	struct kmod_list *list = NULL, *item;
	char *value = NULL;

	KMOD(kmod_module_get_info)(module, &list);
	for (item = list; item; item = KMOD(kmod_list_next)(list, item)) {
		if (!value && !strcmp(KMOD(kmod_module_info_get_key)(item), key))
			value = xformat("%s", KMOD(kmod_module_info_get_value)(item));
	}
	KMOD(kmod_module_info_free_list)(list);
	return value;
}

static bool may_load_modules(void)
{
	return !file_has("/proc/sys/kernel/modules_disabled", "1") &&
	       has_capability(CAP_SYS_MODULE);
}

static bool is_blacklisted(struct kmod_ctx *kmod)
{
	struct kmod_config_iter *iter = KMOD(kmod_config_get_blacklists)(kmod);
	bool found = false;

	while (iter && !found && KMOD(kmod_config_iter_next)(iter))
		found = !strcmp(KMOD(kmod_config_iter_get_key)(iter), MODULE_NAME);
	KMOD(kmod_config_iter_free_iter)(iter);
	return found;
}

/* What kmod_module_probe_insert_module() would return, as far as that shows without trying. */
static int predict_loading(struct kmod_ctx *kmod, const struct kmod_module *module)
{
	AUTO_FREE char *signer = module_info(module, "signer");
	AUTO_FREE char *vermagic = module_info(module, "vermagic");
	struct utsname machine;

	if (is_blacklisted(kmod))
		return KMOD_PROBE_APPLY_BLACKLIST;
	if (!may_load_modules())
		return -EPERM;
	if ((is_locked_down() || file_has("/sys/module/module/parameters/sig_enforce", "Y")) &&
	    (!signer || (!access("/proc/keys", R_OK) && !file_has("/proc/keys", signer))))
		return -EKEYREJECTED;

	/* With symbol versions, the kernel does not compare the releases. */
	uname(&machine);
	if (vermagic && !strstr(vermagic, "modversions") &&
	    strcmp(strsep(&(char *) { vermagic }, " "), machine.release) != 0)
		return -ENOEXEC;
	return 0;
}

/* Lockdown, which Secure Boot turns on, refuses an unsigned module with a bare EPERM. */
static char *explain(int error, const char *path)
{
	if (error == EKEYREJECTED || error == ENOKEY || (error == EPERM && is_locked_down()))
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

struct obstacle module_load(bool prepare)
{
	struct obstacle obstacle = { 0 };
	struct kmod_module *module;
	struct kmod_ctx *kmod;
	bool diverted;
	int err = 0;

	libkmod = dlopen("libkmod.so.2", RTLD_LAZY);
	if (!libkmod)
		return (struct obstacle) { xformat("it is not loaded, and rtla cannot load it: %s",
						   dlerror()) };
	kmod = KMOD(kmod_new)(NULL, NULL);
	if (!kmod)
		return not_installed();
	KMOD(kmod_set_log_priority)(kmod, 0);

	module = find(kmod);
	diverted = module && KMOD(kmod_module_get_install_commands)(module);
	if (module && !diverted && prepare)
		err = KMOD(kmod_module_probe_insert_module)(module, KMOD_PROBE_APPLY_BLACKLIST,
							    NULL,
						      NULL, NULL, NULL);
	else if (module && !diverted)
		err = predict_loading(kmod, module);
	if (!module)
		obstacle = not_installed();
	else if (diverted)
		obstacle.why = xformat("an install rule in modprobe.d takes its place");
	else if (err > 0)
		obstacle.why = xformat("it is blacklisted in modprobe.d");
	else if (err)
		obstacle = (struct obstacle) { explain(-err, KMOD(kmod_module_get_path)(module)),
					       true };

	KMOD(kmod_module_unref)(module);
	KMOD(kmod_unref)(kmod);
	return obstacle;
}
