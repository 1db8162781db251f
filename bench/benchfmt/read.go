package benchfmt

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// Read returns the record on each line.
func Read(lines io.Reader) (records []Record, _ error) {
	decoder := json.NewDecoder(lines)
	for line := 1; ; line++ {
		var r Record
		switch err := decoder.Decode(&r); {
		case errors.Is(err, io.EOF):
			return records, nil
		case err != nil:
			return nil, fmt.Errorf("line %d: %w", line, err)
		case r.Workload == "" || r.NsPerItem <= 0 && r.Sweep != SweepFacts && r.Sweep != SweepAccuracy:
			return nil, fmt.Errorf("line %d has no workload, or no ns_per_item", line)
		}
		records = append(records, r)
	}
}
