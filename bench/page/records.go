package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/distkern/distkern/bench/benchfmt"
)

type (
	record  = benchfmt.Record
	records []record
)

var dtypes = []string{"float32", "float64"}

func read(paths []string) (all records, _ error) {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		more, err := benchfmt.Read(file)
		if err = errors.Join(err, file.Close()); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		all = append(all, more...)
	}
	if len(all) == 0 {
		return nil, errors.New("there are no results: name the files that hold them")
	}
	return all, nil
}

func (all records) where(keep func(record) bool) (kept records) {
	for _, r := range all {
		if keep(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

func (all records) in(sweeps ...string) records {
	return all.where(func(r record) bool { return slices.Contains(sweeps, r.Sweep) })
}

func (all records) on(device string) records {
	return all.where(func(r record) bool { return r.Device == device })
}

func (all records) typed(dtype string) records {
	return all.where(func(r record) bool { return r.DType == dtype })
}

func (all records) of(workload string) records {
	return all.where(func(r record) bool { return r.Workload == workload })
}

// by returns a peer's records, or distkern's if it has no name.
func (all records) by(peer string) records {
	return all.where(func(r record) bool { return r.Peer == peer })
}

func (all records) ours() records { return all.by("") }

func (all records) peers(kinds ...string) records {
	return all.where(func(r record) bool { return slices.Contains(kinds, r.Kind) })
}

func (all records) added(added bool) records {
	return all.where(func(r record) bool { return r.Added == added })
}

// like returns the records of the same work.
func (all records) like(other record) records {
	return all.where(func(r record) bool {
		return r.Workload == other.Workload && r.DType == other.DType && r.Items == other.Items
	})
}

// fastest returns nil if there are no records.
func (all records) fastest() *record {
	if len(all) == 0 {
		return nil
	}
	return new(slices.MinFunc(all, func(a, b record) int { return cmp.Compare(a.NsPerItem, b.NsPerItem) }))
}

// distinct returns each key once, in the order of its first record.
func distinct[K comparable](all records, key func(record) K) (keys []K) {
	for _, r := range all {
		if k := key(r); !slices.Contains(keys, k) {
			keys = append(keys, k)
		}
	}
	return keys
}

func (all records) workloads() []string {
	return distinct(all, func(r record) string { return r.Workload })
}
