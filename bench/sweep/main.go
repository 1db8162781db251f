// Sweep times distkern on the CPU, varying one factor at a time, and prints a line of JSON for
// each figure. bench/page turns the lines into verdicts and a page.
//
//	go run ./bench/sweep [-sweeps REGEXP] [-only REGEXP] [-tables FOLDER]
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/distkern/distkern/bench"
	"github.com/distkern/distkern/bench/benchfmt"
	"github.com/distkern/distkern/device"
)

var tables = flag.String("tables", "internal/conformance/reference/tables", "the folder of accuracy tables")

func main() {
	log.SetFlags(0)
	log.SetPrefix("sweep: ")
	var chosen, only regexp.Regexp
	flag.TextVar(&chosen, "sweeps", regexp.MustCompile(""), "the sweeps to run, by a regular expression")
	flag.TextVar(&only, "only", regexp.MustCompile(""), "the workloads to time, by a regular expression")
	flag.Parse()
	if err := run(os.Stdout, &chosen, &only); err != nil {
		log.Fatal(err)
	}
}

var sweeps = []struct {
	name string
	run  func(*runner)
}{
	{"facts", (*runner).facts},
	{"standard", (*runner).standard},
	{"scalar", (*runner).scalar},
	{"one-item", (*runner).oneItem},
	{"sizes", (*runner).sizes},
	{"lengths", (*runner).lengths},
	{"variants", (*runner).variants},
	{"degrees", (*runner).degrees},
	{"accuracy", (*runner).gonumAccuracy},
}

// A runner goes on after a failure, so that one does not cost the other figures.
type runner struct {
	out       *json.Encoder
	cpu       *device.Device
	workloads []bench.Workload // in both types
	gonum     []bench.Workload
	failures  error
}

func run(out io.Writer, chosen, only *regexp.Regexp) error {
	cpu, err := device.Open("cpu")
	if err != nil {
		return err
	}
	unwanted := func(w bench.Workload) bool { return !only.MatchString(w.Name) }
	r := &runner{
		out: json.NewEncoder(out), cpu: cpu,
		workloads: slices.DeleteFunc(slices.Concat(bench.Workloads[float32](), bench.Workloads[float64]()), unwanted),
		gonum:     slices.DeleteFunc(bench.GonumWorkloads(), unwanted),
	}
	for _, sweep := range sweeps {
		if start := time.Now(); chosen.MatchString(sweep.name) {
			sweep.run(r)
			log.Printf("%s took %.0f s", sweep.name, time.Since(start).Seconds())
		}
	}
	return errors.Join(r.failures, cpu.Close())
}

func (r *runner) fail(err error) { r.failures = errors.Join(r.failures, err) }

// measure returns a record with no workload if it fails.
func (r *runner) measure(sweep string, w bench.Workload, s bench.Setup, budget time.Duration) benchfmt.Record {
	s.Hasty = true
	result, err := w.Measure(s, budget)
	if err != nil {
		r.fail(fmt.Errorf("%s at size %d, %+v: %w", w.Name, s.Size, s.Variant, err))
	}
	return benchfmt.Record{Result: result, Sweep: sweep, Size: s.Size}
}

func (r *runner) print(record benchfmt.Record) {
	if record.Workload != "" {
		r.fail(r.out.Encode(record))
	}
}

// withDevice leaves out a device that this machine lacks.
func (r *runner) withDevice(name string, use func(*device.Device)) {
	dev, err := device.Open(name)
	if err != nil {
		log.Printf("leaving out %s: %v", name, err)
		return
	}
	use(dev)
	r.fail(dev.Close())
}

func (r *runner) swept() []bench.Workload {
	return slices.DeleteFunc(slices.Clone(r.workloads), func(w bench.Workload) bool { return !w.Swept() })
}
