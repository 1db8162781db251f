#pragma once
#include <cuda.h>

// How loading the driver went.
typedef struct {
	const char *dlerror; // why the library did not open, or NULL
	CUresult init;       // what its cuInit returned
} distkern_driver_status;

// Opens and initialises the driver on the first call. Any thread may call it.
distkern_driver_status distkern_load_driver(void);
