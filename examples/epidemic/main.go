// Epidemic follows a million possible courses of a chain-binomial SIS epidemic.
// Their state stays on the device from the first step to the last.
package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
	"time"

	"github.com/distkern/distkern/device"
	"github.com/distkern/distkern/dist"
)

// An epidemic is of an infection that lasts one step and leaves no immunity.
type epidemic struct {
	population, firstCases int64
	contact                float64 // the chance that one case infects a given person
	steps                  int
}

func main() {
	dev := must(device.Default()) // a GPU if there is one, else the CPU
	fmt.Printf("back end: %s (%s)\n", dev.Name(), dev.Description())

	particles, simulator := 1_000_000, strings.Contains(dev.Description(), "simulator")
	if simulator {
		particles = 256
	}
	flu := epidemic{population: 10_000, firstCases: 2, contact: 1.3e-4, steps: 50}

	start := time.Now()
	infected := flu.simulate(dev, particles)
	seconds := time.Since(start).Seconds()

	extinct, mean := summarize(infected)
	fmt.Printf("%d particles, after %d steps in a population of %d\n", particles, flu.steps, flu.population)
	fmt.Printf("extinction probability: %.4f\nmean infected otherwise: %.1f\n", extinct, mean)
	if simulator {
		fmt.Println("throughput: not measured on a simulator")
		return
	}
	fmt.Printf("throughput: %.3g million particle steps a second\n", float64(particles*flu.steps)/seconds/1e6)
}

// simulate returns the number infected in each particle after the last step.
func (e epidemic) simulate(dev *device.Device, particles int) []int64 {
	infected := must(dist.Vector(slices.Repeat([]int64{e.firstCases}, particles)).To(dev))
	chance := must(dist.Empty[float64](dev, particles))

	// The scalars go to the device too, or each step would have to send them.
	none := must(dist.Scalar[int64](0).To(dev))
	contacts := dist.Binomial[float64]{TotalCount: infected, Probs: must(dist.Scalar(e.contact).To(dev))}
	cases := dist.Binomial[float64]{TotalCount: must(dist.Scalar(e.population).To(dev)), Probs: chance}

	generator := dist.NewGenerator(1)
	for range e.steps {
		must(contacts.SF(chance, none)) // of meeting at least one case
		must(cases.Sample(infected, generator))
	}
	return must(infected.Slice())
}

// summarize returns the share of particles with no case left, and the mean of the rest.
func summarize(infected []int64) (extinct, mean float64) {
	var active, total float64
	for _, count := range infected {
		if count > 0 {
			active++
			total += float64(count)
		}
	}
	return 1 - active/float64(len(infected)), total / active
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
