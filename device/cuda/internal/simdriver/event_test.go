package simdriver_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/distkern/distkern/device/cuda/internal/driver"
	"github.com/distkern/distkern/device/cuda/internal/simdriver"
)

// A relay fills memory on one stream and reads it on another.
type relay struct {
	*fixture
	reader driver.Stream
	event  driver.Event
}

// newRelay starts with 1 in memory.
func newRelay(t *testing.T, config simdriver.Config) relay {
	f := open(simdriver.New(config))
	r := relay{f, must(f.NewStream()), must(f.NewEvent(false))}
	require.NoError(t, errors.Join(r.fill(1), r.Synchronize(r.stream)))
	return r
}

func (r relay) fill(value byte) error { return r.Fill(r.device, value, 4, r.stream) }

func (r relay) read(t *testing.T) byte {
	require.NoError(t, errors.Join(r.Download(r.host, r.device, r.reader), r.Synchronize(r.reader)))
	return r.host[0]
}

func (r relay) tearDown() error {
	return errors.Join(r.DestroyEvent(r.event), r.DestroyStream(r.reader), r.fixture.tearDown())
}

func TestAWaitDoesOnlyWhatItDependsOn(t *testing.T) {
	// A digit fills, r records, f follows, a awaits, and d passes the event through the default stream.
	for script, want := range map[string]byte{
		"2": 1, "2r": 1, "2a": 1, "2fr": 1, "r2f": 1, "r2a": 1, "2rd": 1,
		"2rf": 2, "2ra": 2, "2r3f": 2, "2r3a": 2, "2rf3r": 2, "2rdf": 2, "2rd3a": 2, "2r3rf": 3,
	} {
		r := newRelay(t, simdriver.Config{})
		for _, step := range []byte(script) {
			switch step {
			case 'r':
				require.NoError(t, r.Record(r.event, r.stream))
			case 'f':
				require.NoError(t, r.Follow(r.reader, r.event))
			case 'a':
				require.NoError(t, r.Await(r.event))
			case 'd':
				require.NoError(t, errors.Join(r.Follow(0, r.event), r.Record(r.event, 0)))
			default:
				require.NoError(t, r.fill(step-'0'))
			}
		}
		assert.Equal(t, want, r.read(t), script)
		assert.NoError(t, errors.Join(r.Synchronize(r.stream), r.tearDown(), r.sim.Violations()), script)
	}
}

func TestEagerWorkOvertakesAReader(t *testing.T) {
	for eager, want := range map[string]byte{"": 1, "Fill": 2} {
		r := newRelay(t, simdriver.Config{Eager: eager})
		require.NoError(t, errors.Join(r.Download(r.host, r.device, r.reader), r.fill(2), r.Synchronize(r.reader)))
		assert.Equal(t, want, r.host[0])
	}
}

func TestAFailedWaitDropsAllWorkForGood(t *testing.T) {
	r := newRelay(t, simdriver.Config{})
	require.NoError(t, errors.Join(r.queueSum(), r.Record(r.event, r.stream)))
	r.sim.FailCall(2, driver.Unknown)
	require.NoError(t, r.Synchronize(r.reader))
	assert.Empty(t, r.sim.FailedCall())
	assert.ErrorIs(t, r.Synchronize(r.reader), driver.Unknown)
	assert.Equal(t, "Synchronize", r.sim.FailedCall())

	assert.ErrorIs(t, r.Await(r.event), driver.Unknown)
	assert.Equal(t, 1, r.sim.Retained())
	assert.NoError(t, errors.Join(r.tearDown(), r.sim.Violations()))
	assert.Zero(t, r.sim.Retained())
}

func TestAnInjectedStickyResultSticks(t *testing.T) {
	r := newRelay(t, simdriver.Config{})
	require.NoError(t, r.queueSum())
	r.sim.FailCall(1, driver.IllegalAddress)
	for _, err := range []error{r.fill(2), second(r.Alloc(1)), r.Await(r.event), r.tearDown()} {
		assert.ErrorIs(t, err, driver.IllegalAddress)
	}
	assert.NoError(t, r.sim.Violations())
}

func TestEventsAndAwaitsAreCounted(t *testing.T) {
	r := newRelay(t, simdriver.Config{})
	require.NoError(t, errors.Join(r.Await(r.event), r.Await(r.event)))
	assert.Equal(t, 1, r.sim.Stats().Events)
	assert.Equal(t, 2, r.sim.Stats().Awaits)
}

func TestExtentKnowsOnlyItsOwnGPU(t *testing.T) {
	f := open(simdriver.New(simdriver.Config{Devices: 2}))
	other := must(f.sim.Open(1))
	theirs := must(other.Alloc(4))
	assert.Equal(t, 3, must(f.Extent(f.device+1)))
	for _, err := range []error{second(f.Extent(f.device + 4)), second(f.Extent(theirs)), second(other.Extent(f.device))} {
		assert.ErrorIs(t, err, driver.InvalidValue)
	}
	assert.NoError(t, f.sim.Violations())
}
