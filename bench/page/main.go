// Page prints the verdict on each of the CPU's speed targets, from the suite's raw results.
// With -docs it also writes benchmarks.md and its pictures into a folder.
//
//	go run ./bench/page [-docs FOLDER] FILE...
//
// The files hold the lines of bench/sweep, bench/files and bench/peers, in any order.
package main

import (
	"flag"
	"io"
	"log"
	"os"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("page: ")
	docs := flag.String("docs", "", "the folder to write the page into")
	flag.Parse()
	if err := run(flag.Args(), *docs, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(paths []string, docs string, terminal io.Writer) error {
	all, err := read(paths)
	if err != nil {
		return err
	}
	// The summary comes last, where a terminal shows it.
	verdicts := judge(all)
	if _, err := io.WriteString(terminal, misses(verdicts)+targetTable(all)+"\n"+summary(verdicts)); err != nil || docs == "" {
		return err
	}
	return write(docs, all, verdicts)
}
