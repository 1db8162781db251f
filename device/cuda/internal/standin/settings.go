//go:build standin && linux && cgo

package main

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/distkern/distkern/device/cuda/internal/driver"
)

// settings are what the environment asks for.
type settings struct {
	devices  int
	memory   int              // 0 for the simulator's default
	failures map[string]error // by entry point, without its version
}

func readSettings() (settings, error) {
	devices, devicesErr := readCount("DISTKERN_STANDIN_DEVICES", 1)
	memory, memoryErr := readCount("DISTKERN_STANDIN_MEMORY", 0)
	failures, failuresErr := readFailures("DISTKERN_STANDIN_FAIL")
	return settings{devices, memory, failures}, cmp.Or(devicesErr, memoryErr, failuresErr)
}

func readCount(variable string, fallback int) (int, error) {
	text := os.Getenv(variable)
	if text == "" {
		return fallback, nil
	}
	count, err := strconv.Atoi(text)
	if err != nil || count < 0 {
		return 0, fmt.Errorf("%s=%s is not a count", variable, text)
	}
	return count, nil
}

func readFailures(variable string) (map[string]error, error) {
	failures := map[string]error{}
	for item := range strings.FieldsFuncSeq(os.Getenv(variable), func(r rune) bool { return r == ',' }) {
		name, text, _ := strings.Cut(item, ":")
		code, err := strconv.Atoi(text)
		if err != nil || code <= 0 || !strings.HasPrefix(name, "cu") {
			return nil, fmt.Errorf("%s: %q is not an entry point and an error code, such as cuInit:100", variable, item)
		}
		failures[strings.TrimSuffix(name, "_v2")] = driver.Result(code)
	}
	return failures, nil
}
