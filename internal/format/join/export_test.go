package join

var SourceNames = sourceNames
