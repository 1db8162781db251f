package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set by the linker, for the archives. Otherwise the version is the one that Go recorded.
var release string

func version() string {
	var recorded string
	if build, ok := debug.ReadBuildInfo(); ok {
		recorded = build.Main.Version
	}
	return fmt.Sprintf("distkern %s %s %s/%s", cmp.Or(release, recorded, "(unknown)"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
