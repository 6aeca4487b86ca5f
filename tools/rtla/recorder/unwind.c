// SPDX-License-Identifier: GPL-2.0
/* Unwinding a copy of a thread's stack. Only the frames' names leave this file. */
#include <search.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>

#include "recorder/objects.h"
#include "recorder/unwind.h"

/* When either is reached, all that is cached is dropped. */
#define MAX_OBJECTS	128
#define MAX_CHAINS	4096

/* Where pt_regs has each of DWARF's registers */
#ifdef __x86_64__
static const uint8_t dwarf_registers[] = { 10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0,
					   16 };
#define STACK_POINTER	19
#define PROGRAM_COUNTER	16
#define CODE_BITS	UINT64_MAX
#else
static const uint8_t dwarf_registers[] = {
	0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
	17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
};
#define STACK_POINTER	31
#define PROGRAM_COUNTER	32
/* Pointer authentication signs a return address in the rest. */
#define CODE_BITS	((UINT64_C(1) << 48) - 1)
#endif

/* The return addresses of one stack, each within its file, and what they were found to be. */
struct chain {
	const struct user_stack *stack;
	size_t depth;
	struct link {
		struct object *object;
		uint64_t address;
	} links[MAX_USER_FRAMES];
};

struct unwinder {
	struct address_spaces *spaces;
	struct stacks *store;
	struct object objects[MAX_OBJECTS + MAX_USER_FRAMES];
	size_t nr_objects;
	struct pool chains;

	/* The files of the latest process, at their places in it */
	Dwfl *session;
	pid_t tgid;
	uint64_t changes;	/* of the address spaces, when it began */
	bool attached;

	const struct thread_snapshot *thread;	/* these two are during unwind() */
	struct chain *chain;
};

/* libdw maps the files, and their owners can cut them short at any moment. */
static sigjmp_buf *file_was_cut;

static void on_bus_error(int number)
{
	if (file_was_cut)
		siglongjmp(*file_was_cut, 1);
	signal(SIGBUS, SIG_DFL);
}

struct unwinder *unwinder_open(struct address_spaces *spaces, struct stacks *store)
{
	struct unwinder *unwinder = xalloc(1, sizeof(*unwinder));

	elf_version(EV_CURRENT);
	sigaction(SIGBUS,
		  &(struct sigaction) { .sa_handler = on_bus_error, .sa_flags = SA_NODEFER },
		  NULL);
	unwinder->spaces = spaces;
	unwinder->store = store;
	return unwinder;
}

static void end_session(struct unwinder *unwinder)
{
	if (unwinder->session)
		dwfl_end(unwinder->session);
	unwinder->session = NULL;
	unwinder->attached = false;
}

static void drop_caches(struct unwinder *unwinder)
{
	end_session(unwinder);
	tdestroy(unwinder->chains.tree, free);
	unwinder->chains = (struct pool) { 0 };
	while (unwinder->nr_objects)
		object_close(&unwinder->objects[--unwinder->nr_objects]);
}

void unwinder_close(struct unwinder *unwinder)
{
	if (unwinder)
		drop_caches(unwinder);
	free(unwinder);
}

/* A file stays open, so its inode's number cannot be given to another. */
static struct object *object_for(struct unwinder *unwinder, const struct mapping *mapping)
{
	const struct thread_snapshot *thread = unwinder->thread;
	struct object *object = unwinder->objects;

	while (object < unwinder->objects + unwinder->nr_objects &&
	       (object->inode != mapping->inode || object->device != mapping->device ||
		strcmp(object->path, mapping->path) != 0))
		object++;
	if (object == unwinder->objects + unwinder->nr_objects) {
		*object = (struct object) {
			mapping->device, mapping->inode, xformat("%s", mapping->path), .fd = -1,
			.shared_fd = -1,
		};
		unwinder->nr_objects++;
	}
	if (object->fd >= 0)
		return object;
	object->fd = mapping_open(mapping, thread->tgid, thread->parents, thread->nr_parents,
				  &object->root);
	if (object->fd >= 0)
		fstat(object->fd, &object->status);
	return object;
}

/* Find the file at @address, and have the session know it. Returns false if unwinding ends here. */
static bool locate(struct unwinder *unwinder, uint64_t address, struct link *link)
{
	Dwfl_Module *module = dwfl_addrmodule(unwinder->session, address);
	const struct mapping *mapping;
	Dwarf_Addr start = 0, end = 0;
	GElf_Addr bias = 0;
	void **data;

	*link = (struct link) { 0 };
	if (module && dwfl_module_info(module, &data, &start, &end, NULL, NULL, NULL, NULL) &&
	    start <= address && address < end && dwfl_module_getelf(module, &bias)) {
		*link = (struct link) { *data, address - bias };
		return true;
	}

	mapping = spaces_find(unwinder->spaces, unwinder->thread->tgid, address);
	if (!mapping)
		return false;
	link->object = object_for(unwinder, mapping);
	if (link->object->fd < 0 ||
	    !object_find_bias(link->object, mapping->start, mapping->offset, &bias))
		return false;
	link->address = address - bias;
	return object_report(link->object, unwinder->session, bias);
}

static int add_link(Dwfl_Frame *frame, void *context)
{
	struct unwinder *unwinder = context;
	struct chain *chain = unwinder->chain;
	struct link *link = &chain->links[chain->depth];
	Dwarf_Addr address;
	bool goes_on;

	if (!dwfl_frame_pc(frame, &address, NULL))
		return DWARF_CB_ABORT;
	/* A return address is after its call, and may be in the next line or function. */
	goes_on = locate(unwinder, (address & CODE_BITS) - !!chain->depth, link);
	chain->depth += !!link->object;
	return goes_on && chain->depth < MAX_USER_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static pid_t no_next_thread(Dwfl *session, void *context, void **thread)
{
	return 0;
}

static bool get_thread(Dwfl *session, pid_t pid, void *context, void **thread)
{
	*thread = context;
	return true;
}

static bool read_stack(Dwfl *session, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
	const struct thread_snapshot *thread = ((struct unwinder *)context)->thread;
	uint64_t offset = address - thread->registers[STACK_POINTER];

	if (offset >= thread->stack_size || offset + sizeof(*word) > thread->stack_size)
		return false;
	memcpy(word, thread->stack + offset, sizeof(*word));
	return true;
}

static bool set_registers(Dwfl_Thread *state, void *context)
{
	const uint64_t *saved = ((struct unwinder *)context)->thread->registers;
	Dwarf_Word registers[ARRAY_SIZE(dwarf_registers)];

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		registers[i] = saved[dwarf_registers[i]];
	dwfl_thread_state_register_pc(state, saved[PROGRAM_COUNTER]);
	return dwfl_thread_state_registers(state, 0, ARRAY_SIZE(registers), registers);
}

static void follow_chain(struct unwinder *unwinder)
{
	static const Dwfl_Thread_Callbacks callbacks = {
		no_next_thread, get_thread, read_stack, set_registers,
	};
	const struct thread_snapshot *thread = unwinder->thread;
	struct link *first = unwinder->chain->links;

	if (unwinder->tgid != thread->tgid || unwinder->changes != unwinder->spaces->changes)
		end_session(unwinder);
	unwinder->session = unwinder->session ?: object_session_begin(false);
	unwinder->tgid = thread->tgid;
	unwinder->changes = unwinder->spaces->changes;

	/* libdw learns the architecture from the first file. */
	if (locate(unwinder, thread->registers[PROGRAM_COUNTER], first) && !unwinder->attached)
		unwinder->attached =
			dwfl_attach_state(unwinder->session, NULL, thread->tgid, &callbacks,
					  unwinder);
	if (unwinder->attached && first->object)
		dwfl_getthread_frames(unwinder->session, thread->pid, add_link, unwinder);
	if (!unwinder->chain->depth)
		unwinder->chain->depth = !!first->object;
}

static int compare_chains(const void *a, const void *b)
{
	const struct chain *x = a, *y = b;

	return compare_u64(x->depth, y->depth) ?:
	       memcmp(x->links, y->links, x->depth * sizeof(*x->links));
}

/* Returns NULL if one of the files is no longer what the caches know. */
static struct chain *find_chain(struct unwinder *unwinder)
{
	struct chain *chain = xalloc(1, sizeof(*chain));

	unwinder->chain = chain;
	follow_chain(unwinder);
	unwinder->chain = NULL;
	for (size_t i = 0; i < chain->depth; i++) {
		if (object_has_changed(chain->links[i].object)) {
			free(chain);
			return NULL;
		}
	}
	return pool_intern(&unwinder->chains, MAX_CHAINS, chain, compare_chains);
}

static const struct user_stack *find_stack(struct unwinder *unwinder)
{
	struct user_frame frames[MAX_USER_FRAMES];
	struct chain *chain = find_chain(unwinder);
	size_t depth = 0;

	if (!chain) {
		drop_caches(unwinder);
		chain = find_chain(unwinder);
	}
	if (!chain || chain->stack)
		return chain ? chain->stack : NULL;
	for (size_t i = 0; i < chain->depth; i++)
		depth = object_describe(chain->links[i].object, chain->links[i].address, frames,
					depth);
	chain->stack = stacks_intern_user(unwinder->store, frames, depth);
	return chain->stack;
}

const struct user_stack *unwind(struct unwinder *unwinder, const struct thread_snapshot *thread)
{
	const struct user_stack *stack;
	sigjmp_buf escape;

	if (unwinder->nr_objects >= MAX_OBJECTS || unwinder->chains.count == MAX_CHAINS)
		drop_caches(unwinder);
	if (sigsetjmp(escape, false)) {
		file_was_cut = NULL;
		free(unwinder->chain);
		unwinder->chain = NULL;
		drop_caches(unwinder);
		return NULL;
	}

	unwinder->thread = thread;
	file_was_cut = &escape;
	stack = find_stack(unwinder);
	file_was_cut = NULL;
	return stack;
}
