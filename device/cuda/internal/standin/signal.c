//go:build standin && linux && cgo

// Go preempts goroutines with SIGURG, and this library's runtime would take that
// signal from a host written in Go, whose collector then waits for ever on any
// goroutine that spins. Putting the host's handler back afterwards leaves a gap,
// and one lost signal is enough: Go sends a thread no second one until the first
// is handled. So the linker routes sigaction here, and the handler never changes.
//
// The library's own goroutines are then preempted only at function calls.

#include <signal.h>
#include <stddef.h>

int __real_sigaction(int number, const struct sigaction *action, struct sigaction *previous);

__attribute__((visibility("hidden")))
int __wrap_sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
	return __real_sigaction(number, number == SIGURG ? NULL : action, previous);
}
