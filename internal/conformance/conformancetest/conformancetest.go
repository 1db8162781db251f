// Package conformancetest runs the conformance suite as a Go test. It is not
// promised API: use packages dist and device.
package conformancetest

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/distkern/distkern/device"
	"github.com/distkern/distkern/internal/conformance"
)

// Run runs each check on dev as a subtest, one after another.
func Run(t *testing.T, dev *device.Device) {
	t.Helper()
	for _, check := range conformance.Checks() {
		t.Run(check.Name, func(t *testing.T) { assert.NoError(t, check.Run(dev)) })
	}
}
