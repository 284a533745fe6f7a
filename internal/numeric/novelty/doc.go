// Package novelty scores how unlike a model's rows a new row is, in what a projection discards.
//
// Principal axes are fitted to the model's rows, so what sets a new kind of row apart mostly lies off them.
// Counts are compared gene by gene with the Profiles of the model's clusters. Other rows have their Residuals.
// Each limit is a quantile of the scores of rows that had no part in what they were compared with.
package novelty
