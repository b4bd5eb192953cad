package main

// Where there is a C compiler, go build links the C library for the sake of packages net and os/user. glibc then
// reserves 72 MiB of addresses for each thread, which under ulimit -v leaves none for Go's heap. The Go runtime
// starts threads before any Go code runs, so only a constructor is early enough to change that.

/*
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>

__attribute__((constructor)) static void smallThreads(void) {
#ifdef __GLIBC__
	pthread_attr_t attr;
	mallopt(M_ARENA_MAX, 1);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 1 << 20);
	pthread_setattr_default_np(&attr);
	pthread_attr_destroy(&attr);
#endif
}
*/
import "C"
