// Report prints Markdown tables of distkern's times beside its peers', and says
// whether a GPU's times meet the goal.
//
//	go run ./bench/report FILE...
//
// The files hold the lines of `distkern bench --json` and of bench/peers/peers.py,
// in any order. With no file, it reads standard input.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/distkern/distkern/bench/benchfmt"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("report: ")
	if err := run(os.Args[1:], os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(paths []string, stdin io.Reader, stdout io.Writer) (err error) {
	var rows []row
	if len(paths) == 0 {
		if rows, err = appendRows(nil, stdin); err != nil {
			return err
		}
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if rows, err = appendRows(rows, bytes.NewReader(text)); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	text := render(rows)
	if text == "" {
		return errors.New("the input has no results of distkern's")
	}
	_, err = io.WriteString(stdout, text)
	return err
}

func appendRows(rows []row, lines io.Reader) ([]row, error) {
	records, err := benchfmt.Read(lines)
	for _, record := range records {
		rows = append(rows, row{record.Result})
	}
	return rows, err
}
