// SPDX-License-Identifier: GPL-2.0
/* In place of sampler/module_loader.c. */
#include "sampler/module_loader.h"

struct obstacle module_load(bool prepare)
{
	return (struct obstacle) { xformat(
		"it is not loaded, and this rtla was built without libkmod; try: modprobe osnoise_ipi") };
}
