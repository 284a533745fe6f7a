package delimited

var ReadText = readText
