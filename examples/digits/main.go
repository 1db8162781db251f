// Digits fits a Continuous Bernoulli to each pixel of 1,797 handwritten digits,
// scores every image, and shows the least likely ones.
package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"log"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/distkern/distkern/device"
	"github.com/distkern/distkern/dist"
)

const (
	side   = 8
	pixels = side * side
	ink    = 16 // the value of a fully inked pixel
)

//go:embed digits.csv
var digitsCSV string

func main() {
	dev := must(device.Default()) // a GPU if there is one, else the CPU
	fmt.Printf("back end: %s (%s)\n", dev.Name(), dev.Description())

	data := load()
	images, model := fit(dev, data)

	// The model's 64 logits broadcast over the images, and the last axis is summed.
	result := must(model.SumLogProb(nil, images, 1))
	fmt.Print(report(data, must(result.Slice())))

	if strings.Contains(dev.Description(), "simulator") {
		fmt.Println("throughput: not measured on a simulator")
		return
	}
	start, scored := time.Now(), 0.0
	for time.Since(start) < 200*time.Millisecond {
		must(model.SumLogProb(result, images, 1)) // into the same array again
		if err := result.Wait(); err != nil {
			log.Fatal(err)
		}
		scored += float64(result.Len())
	}
	millions := scored / time.Since(start).Seconds() / 1e6
	fmt.Printf("throughput: %.3g million images a second (%.0f million pixels)\n", millions, millions*pixels)
}

// fit moves the images to dev, and finds there the distribution that has their pixel means.
func fit(dev *device.Device, data []float32) (*dist.Array[float32], dist.ContinuousBernoulli[float32]) {
	count := len(data) / pixels
	images := must(must(dist.FromSlice(data, count, pixels)).To(dev))

	// Three pixels are always 0, and no distribution has a mean of 0. So count
	// one more image that is all ink, and one that is blank.
	means := slices.Repeat([]float32{1}, pixels)
	for i, value := range data {
		means[i%pixels] += value
	}
	for i := range means {
		means[i] /= float32(count + 2)
	}
	logits := must(dist.ContinuousBernoulliLogits(nil, must(dist.Vector(means).To(dev)), dist.Options{}))
	return images, dist.ContinuousBernoulli[float32]{Logits: logits}
}

// report gives the mean score, and draws the images with the lowest side by side.
func report(data, scores []float32) string {
	total, order := 0.0, make([]int, len(scores))
	for i, score := range scores {
		total += float64(score)
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(scores[a], scores[b]) })

	const shades = " .:-=+*#@"
	lines := make([]string, 1+side)
	for _, image := range order[:4] {
		lines[0] += fmt.Sprintf("  %-*s", 2*side+2, fmt.Sprintf("#%d: %.1f", image, scores[image]))
		for i, value := range data[image*pixels:][:pixels] {
			if i%side == 0 {
				lines[1+i/side] += "    "
			}
			lines[1+i/side] += strings.Repeat(string(shades[int(value*float32(len(shades)-1))]), 2)
		}
	}
	return fmt.Sprintf("mean log-likelihood of %d images: %.2f nats\nleast likely:\n%s\n",
		len(scores), total/float64(len(scores)), strings.Join(lines, "\n"))
}

// load returns the pixels of all the images, scaled to [0, 1].
func load() (data []float32) {
	_, rows, _ := strings.Cut(digitsCSV, "\n") // after the header
	for field := range strings.FieldsSeq(strings.ReplaceAll(rows, ",", " ")) {
		data = append(data, float32(must(strconv.Atoi(field)))/ink)
	}
	return data
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
