package expr

var mathFunctions, textFunctions, patternFunctions, timeFunctions definitions

const opExtract, opDateAdd, opDateDiff Op = "EXTRACT", "DATEADD", "DATEDIFF"
