package mapfile

const WriteBatchRows = writeBatchRows

var CheckMap = checkMap
var ReadMap = readMap
