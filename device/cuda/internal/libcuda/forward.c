//go:build cuda && linux && cgo

#define CUDA_ENABLE_DEPRECATED // cu wraps deprecated functions too
#include "forward.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

// Go exports an executable's symbols. Were ours visible, any library loaded
// later, the driver included, would bind to them in place of the real ones.
#define HIDDEN __attribute__((visibility("hidden")))

static void *library;
static distkern_driver_status status = {.init = CUDA_ERROR_NOT_INITIALIZED};

static void load(void) {
	library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
	__typeof__(&cuInit) init = library ? dlsym(library, "cuInit") : NULL;
	if (init) {
		status.init = init(0);
		return;
	}
	static char reason[1024]; // dlerror's own text does not outlive the next dl call
	snprintf(reason, sizeof reason, "%s", dlerror());
	status.dlerror = reason;
}

HIDDEN distkern_driver_status distkern_load_driver(void) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, load);
	return status;
}

// cu calls this before main, and exits if it fails. The real one waits for load.
HIDDEN CUresult cuInit(unsigned int flags) {
	(void)flags;
	return CUDA_SUCCESS;
}

// Threads that race here store the same address.
static CUresult resolve(const char *name, void *_Atomic *target) {
	if (distkern_load_driver().init != CUDA_SUCCESS) {
		return CUDA_ERROR_NOT_INITIALIZED;
	}
	*target = dlsym(library, name);
	return *target ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}

// cuda.h's macros have turned name into its versioned form, such as
// cuMemAlloc_v2, by the time it is quoted; its prototypes check the parameters.
#define QUOTE(name) #name
#define FORWARD(name, parameters, arguments)                                           \
	HIDDEN CUresult name parameters {                                                  \
		static void *_Atomic target;                                                   \
		CUresult result = target ? CUDA_SUCCESS : resolve(QUOTE(name), &target);       \
		return result == CUDA_SUCCESS ? ((__typeof__(&name))target)arguments : result; \
	}

#include "symbols.h"
