package main

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio"
	"github.com/apache/arrow/go/v15/arrow/float16"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/rogpeppe/go-internal/testscript"
)

// synth FILE ROWS writes a CSV of eight columns with ten clusters.
func synth(ts *testscript.TestScript, args []string) {
	rows, err := strconv.Atoi(args[1])
	ts.Check(err)
	writeFile(ts, args[0], synthetic(rows))
}

func synthetic(rows int) (table []byte) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range rows {
		for j := range 8 {
			table = fmt.Appendf(table, "%.3f,", r.NormFloat64()+float64(i%10>>(j%4)&1*6))
		}
		table[len(table)-1] = '\n'
	}
	return table
}

// tonpy CSV NPY DTYPE C|F saves the numbers below a header as an array.
func toNPY(ts *testscript.TestScript, args []string) {
	lines := strings.Fields(ts.ReadFile(args[0]))[1:]
	cells, dtype := strings.Split(strings.Join(lines, ","), ","), args[2]
	rows, columns := len(lines), len(cells)/len(lines)
	order := map[byte]binary.ByteOrder{'<': binary.LittleEndian, '>': binary.BigEndian}[dtype[0]]
	fortran := map[string]string{"C": "False", "F": "True"}[args[3]]
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%d, %d), }", dtype, fortran, rows, columns)
	array := fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n", header)
	for i := range cells {
		if args[3] == "F" {
			i = i%rows*columns + i/rows
		}
		v, err := strconv.ParseFloat(cells[i], 64)
		ts.Check(err)
		element := map[string]any{
			"f8": v, "f4": float32(v), "f2": float16.New(float32(v)).Uint16(), "i4": int32(v), "i8": int64(v),
		}[dtype[1:]]
		array, err = binary.Append(array, order, element)
		ts.Check(err)
	}
	writeFile(ts, args[1], array)
}

// printmap FILE prints a .npy or Arrow map as CSV, having read it with the format's own library.
func printMap(ts *testscript.TestScript, args []string) {
	file := strings.NewReader(ts.ReadFile(args[0]))
	printRow := func(cells []string) {
		_, err := fmt.Fprintln(ts.Stdout(), strings.Join(cells, ","))
		ts.Check(err)
	}
	if strings.HasSuffix(args[0], ".npy") {
		r, err := npyio.NewReader(file)
		ts.Check(err)
		var y []float32
		ts.Check(r.Read(&y))
		for row := range slices.Chunk(y, r.Header.Descr.Shape[1]) {
			printRow(strings.Fields(strings.Trim(fmt.Sprint(row), "[]")))
		}
		return
	}
	r, err := ipc.NewFileReader(file)
	ts.Check(err)
	record, err := r.Record(0)
	ts.Check(err)
	cells := make([]string, record.NumCols())
	for j := range cells {
		cells[j] = record.ColumnName(j)
	}
	printRow(cells)
	for i := range int(record.NumRows()) {
		for j := range cells {
			cells[j] = record.Column(j).ValueStr(i)
		}
		printRow(cells)
	}
}
