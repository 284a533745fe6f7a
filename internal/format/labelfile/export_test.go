package labelfile

var ReadLabels = readLabels
