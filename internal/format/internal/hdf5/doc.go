// Package hdf5 reads HDF5 files through an io.ReaderAt, following the HDF5 File Format Specification, version 3.
//
// It reads groups, attributes and datasets in the earliest and the latest file formats. A feature that it lacks is
// refused by name when it is first needed, so the rest of such a file stays readable. The checksums that the latest
// format keeps for its metadata are not verified; those of the data are.
//
// Errors that blame the file match invalid.Err, and those of the io.ReaderAt are passed on. Nothing that comes from
// one call of Open is safe for concurrent use.
package hdf5
