//go:build linux

// Files times the command on a small file and on large ones, beside cat on the same ones.
//
//	go run ./bench/files [-json] bin/distkern
package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/distkern/distkern/bench/benchfmt"
)

var (
	gigabytes = flag.Float64("gb", 4, "the size of the .npy pair together; other files are smaller in proportion")
	runs      = flag.Int("runs", 3, "the runs of which the median counts")
	asJSON    = flag.Bool("json", false, "print a line of JSON for each figure, for bench/page")
)

func main() {
	flag.Parse()
	if err := measure(flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

// A shell runs lines in a folder, with $distkern set.
type shell struct {
	folder, distkern string
	err              error // the first, after which nothing runs
}

func measure(command string) error {
	distkern, err := filepath.Abs(command)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "distkern-bench-")
	if err != nil {
		return err
	}
	s, n := &shell{folder: folder, distkern: distkern}, int(*gigabytes*1e9/8)
	const bernoulli, score = "$distkern continuous-bernoulli ", "$distkern continuous-bernoulli log_prob "
	for _, line := range []string{
		fmt.Sprintf("%s sample --logits 0 --seed 1 --dtype float32 --shape %d --out a.npy", bernoulli, n),
		fmt.Sprintf("%s sample --logits 1 --seed 2 --dtype float32 --shape %d --out b.npy", bernoulli, n),
		fmt.Sprintf("%s sample --logits 0 --seed 3 --shape %d,32 --out long.csv", bernoulli, n/1000),
		fmt.Sprintf("$distkern binomial sample --total-count 255 --probs 0.3 --seed 4 --shape %d,64 --out short.csv", n/500),
		fmt.Sprintf("%s sample --logits 0 --seed 5 --dtype float32 --shape %d,32 --out rows.parquet", bernoulli, n/200),
		bernoulli + "sample --logits 0 --seed 6 --shape 1000 --out small.csv",
	} {
		s.run(line)
	}

	if !*asJSON {
		fmt.Println("| Work | Input, MB | Seconds | MB/s | Peak memory, MB |\n|---|--:|--:|--:|--:|")
	}
	s.report("`log_prob` of one number", score+"--logits 1 --value 0.5")
	s.report("`log_prob` of a CSV of 1000 rows, printed", score+"--logits 1 --value small.csv", "small.csv")
	s.report("`cat` of the .npy pair", "cat a.npy b.npy > out", "a.npy", "b.npy")
	s.report("The same, until it is on the disk", "cat a.npy b.npy > out; sync out", "a.npy", "b.npy")
	s.report("`log_prob` of the pair, to .npy", score+"--probs a.npy --value b.npy --out out.npy", "a.npy", "b.npy")
	s.report("The same with `--sum`", score+"--probs a.npy --value b.npy --sum", "a.npy", "b.npy")
	s.report("CSV of 17-digit floats, summed by row", score+"--logits 1 --value long.csv --sum --out out.npy", "long.csv")
	s.report("CSV of 2-digit integers, summed by row", "$distkern logsumexp --value short.csv --out out.npy", "short.csv")
	s.report("CSV of 17-digit floats, to CSV", score+"--logits 1 --value long.csv --out out.csv", "long.csv")
	s.report("Parquet of 32 float32 columns, summed by row", "$distkern logsumexp --value rows.parquet --out out.npy", "rows.parquet")
	return cmp.Or(s.err, os.RemoveAll(folder))
}

func (s *shell) run(line string) (seconds, peakBytes float64) {
	if s.err != nil {
		return 0, 0
	}
	command := exec.Command("sh", "-c", line)
	command.Dir, command.Env = s.folder, append(os.Environ(), "distkern="+s.distkern)
	start := time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		s.err = fmt.Errorf("%s: %w: %s", line, err, strings.TrimSpace(string(output)))
		return 0, 0
	}
	return time.Since(start).Seconds(), float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024
}

func (s *shell) report(work, line string, inputs ...string) {
	var size, peak float64
	for _, name := range inputs {
		if info, err := os.Stat(filepath.Join(s.folder, name)); err == nil {
			size += float64(info.Size())
		}
	}
	times := make([]float64, *runs)
	for i := range times {
		s.run("rm -f out out.*; sync") // so that no run pays for the writes of the last
		seconds, bytes := s.run(line)
		times[i], peak = seconds, max(peak, bytes)
	}
	slices.Sort(times)
	switch median := times[len(times)/2]; {
	case s.err != nil:
	case *asJSON:
		run := benchfmt.Result{Workload: work, Items: 1, NsPerItem: median * 1e9, BytesPerItem: size}
		s.err = json.NewEncoder(os.Stdout).Encode(benchfmt.Record{Result: run, Sweep: benchfmt.SweepCommand, PeakBytes: peak})
	default:
		fmt.Printf("| %s | %.0f | %.3f | %.0f | %.0f |\n", work, size/1e6, median, size/1e6/median, peak/1e6)
	}
}
